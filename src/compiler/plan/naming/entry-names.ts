import type { ApiOperation } from "../../api/api.js";
import { MAX_NAME_LENGTH, RESERVED_TOOL_NAMES } from "../../manifest/names.js";
import { words } from "../../../base/case.js";
import { groupBy, sortedBy } from "../../../base/order.js";
import { nameOperations, type NamingOptions } from "./names.js";

/**
 * The names of new entries, by route. A name that the spec states comes first. Where operations of
 * several APIs want one name, each gets its API's name in front.
 */
export function nameEntries(
  operations: ApiOperation[],
  options: NamingOptions = {},
): Map<string, string> {
  const names = new Map<string, string>();
  const taken = new Set([...RESERVED_TOOL_NAMES, ...(options.taken ?? [])]);
  const assign = (route: string, name: string): void => {
    names.set(route, name);
    taken.add(name);
  };
  for (const { route, curation } of sortedBy(operations, (each) => each.route)) {
    if (curation?.name === undefined) continue;
    const name = [...words(options.prefix ?? ""), ...words(curation.name)].join("_");
    const isUsable = /^[a-z][a-z\d_]*$/.test(name) && name.length <= MAX_NAME_LENGTH;
    if (isUsable && words(curation.name).length > 0 && !taken.has(name)) assign(route, name);
  }

  const unnamed = (): Map<string, ApiOperation[]> =>
    groupBy(
      operations.filter(({ route }) => !names.has(route)),
      ({ api = "" }) => api,
    );
  const wishes = [...unnamed()].flatMap(([api, own]) =>
    // A named API says which it is, instead of working around a name that is in use.
    Array.from(nameOperations(own, { ...options, taken: api ? [] : taken }), ([route, name]) => ({
      api,
      route,
      name,
    })),
  );
  for (const [name, rivals] of groupBy(wishes, (wish) => wish.name)) {
    const winner = rivals.length === 1 ? rivals[0] : rivals.find(({ api }) => api === "");
    if (winner && !taken.has(name)) assign(winner.route, name);
  }
  for (const [api, own] of unnamed()) {
    const prefix = `${options.prefix ?? ""} ${api}`;
    for (const [route, name] of nameOperations(own, { ...options, taken, prefix }))
      assign(route, name);
  }
  return names;
}
