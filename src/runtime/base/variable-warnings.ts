import { distance } from "fastest-levenshtein";
import { apisOf, type WithApis } from "../../wire/apis.js";
import {
  API_VARIABLES,
  apiVariable,
  NETWORK_VARIABLES,
  VARIABLES,
  namedVariables,
} from "../../conventions/variables.js";
import type { Environment } from "./caller.js";
import { variableValueOf } from "./variable-reader.js";

const simplify = (name: string): string => name.toUpperCase().replace(/[\W_]/g, "");

/** Variables that were set to no effect. A warning never quotes a value. */
export function* variableWarnings(env: Environment, catalog: WithApis = {}): Iterable<string> {
  const ofApis = apisOf(catalog).flatMap(([apiName, api]) => [
    ...Object.keys(API_VARIABLES)
      .filter((name) => name !== "API_AUTH" || api.auth)
      .map((name) => apiVariable(name, apiName)),
    ...namedVariables(api, apiName),
  ]);
  const known = new Set([
    ...Object.keys(VARIABLES).filter((name) => !(name in API_VARIABLES)),
    ...ofApis,
  ]);
  const unset = [...known].filter((name) => variableValueOf(env[name]) === undefined);
  const spellings = unset.map((name) => ({ name, simple: simplify(name) }));

  for (const [name, value] of Object.entries(env)) {
    if (!value?.trim() || /^(?:https?|no)_proxy$/.test(name)) continue;
    if (unset.includes(name))
      yield `${name} holds a variable that was never expanded, so it has no value.`;
    if (known.has(name)) continue;
    const given = simplify(name);
    let meant = spellings.flatMap((each) => (isNear(given, each) ? each.name : []));
    if (meant.length === 0 && name.includes("API_AUTH")) {
      const stem = name.replace(/(?<=API_AUTH).*/, "");
      meant = unset.filter((each) => each.includes(stem));
    }
    if (meant.length === 0 && name in API_VARIABLES)
      meant = unset.filter((each) => each.endsWith(`_${name}`));
    if (meant.length > 0) {
      yield `This server does not read ${name}. Did you mean ${meant.join(" or ")}?`;
    }
  }
}

/** It is strict, because other programs have variables such as `GOPROXY` and `MCP_ARGS`. */
function isNear(given: string, { name, simple }: { name: string; simple: string }): boolean {
  const edits = name in NETWORK_VARIABLES ? 0 : simple.length > 8 ? 2 : 1;
  return Math.abs(given.length - simple.length) <= edits && distance(given, simple) <= edits;
}
