import type { NamedSchemas } from "../../api/schema/schema.js";
import type { ToolListing } from "../../../contract/catalog.js";
import { groupBy } from "../../../base/order.js";
import { SEARCH_ARGUMENT } from "../../../wire/filter-names.js";
import type { Effects } from "../inference.js";
import type { BoundOperation } from "../server.js";
import { kindsGivenBy, type Need, needsOf } from "./identifiers.js";

interface Tool {
  name: string;
  listing: ToolListing;
  effects: Effects;
  operation?: BoundOperation;
}

interface Lookup {
  name: string;
  operation: BoundOperation;
  needs: Need[];
  /** It can look a thing up by its name. */
  searches: boolean;
  depth: number;
}

const MAX_LOOKUPS = 3;
/** Thousands of reads may give one kind. Beside an id's own collection, only the plainest are tried. */
const MAX_CANDIDATES = 40;
const POINTS = {
  link: 10,
  collection: 2,
  search: 2,
  otherKind: -1,
  furtherId: -1.5,
  segment: -0.1,
  least: 0.5,
};

/** Sets each tool's `idsFrom`: for an argument that identifies something, the reads that give it. */
export function addLookups(tools: Tool[], schemas: NamedSchemas): void {
  const bound = tools.flatMap(({ operation, ...tool }) =>
    operation ? [{ ...tool, operation, needs: needsOf(operation, schemas) }] : [],
  );
  const lookups = bound
    // A lookup is only suggested, so a POST that is merely named as a query may be one.
    .filter(
      ({ effects, operation }) =>
        (effects.onlyReads.answer === "yes" || effects.isDoubtfulRead) &&
        !operation.source.deprecated,
    )
    .map((tool): Lookup => ({
      ...tool,
      depth: tool.operation.source.path.split("/").length,
      searches:
        /\bsearch\b/i.test(tool.operation.source.path) ||
        tool.operation.input.properties.some(({ name }) => SEARCH_ARGUMENT.test(name)),
    }));
  const givers = lookups
    .flatMap((lookup) =>
      Array.from(kindsGivenBy(lookup.operation, schemas), ([kind, strength]) => ({
        lookup,
        key: `${lookup.operation.source.api} ${kind}`,
        strength,
      })),
    )
    .sort((a, b) => b.strength - a.strength || a.lookup.depth - b.lookup.depth);
  const byKind = groupBy(givers, ({ key }) => key);
  const byPath = groupBy(givers, ({ key, lookup }) => `${key} ${lookup.operation.source.path}`);
  const byLink = groupBy(
    lookups.flatMap((lookup) =>
      (lookup.operation.source.links ?? []).flatMap(({ operationId, parameters }) =>
        parameters.map((parameter) => ({
          lookup,
          key: `${lookup.operation.source.api} ${operationId} ${parameter}`,
        })),
      ),
    ),
    ({ key }) => key,
  );

  for (const { name, listing, operation, needs } of bound) {
    const { source } = operation;
    const known = new Set(needs.map(({ kinds }) => kinds[0]));
    const entries = needs.flatMap((need) => {
      const points = new Map<string, number>();
      for (const [index, kind] of need.kinds.entries()) {
        const key = `${source.api} ${kind}`;
        const plainest = byKind.get(key)?.slice(0, MAX_CANDIDATES) ?? [];
        const collection = byPath.get(`${key} ${need.collection}`) ?? [];
        for (const { lookup, strength } of [...collection, ...plainest]) {
          const own = strength + Math.min(index, 1) * POINTS.otherKind + fitOf(lookup, need, known);
          if (lookup.name !== name && own >= (points.get(lookup.name) ?? POINTS.least))
            points.set(lookup.name, own);
        }
      }
      const linked = byLink.get(`${source.api} ${source.operationId} ${need.argument}`) ?? [];
      for (const { lookup } of linked) points.set(lookup.name, POINTS.link);
      const best = [...points].sort(([, a], [, b]) => b - a).slice(0, MAX_LOOKUPS);
      return best.length > 0 ? [[need.argument, best.map(([tool]) => tool)] as const] : [];
    });
    if (entries.length > 0) listing.idsFrom = Object.fromEntries(entries);
  }
}

/** `known` has the kinds that the caller has identifiers for anyway. */
function fitOf(
  { operation: { source }, needs, searches, depth }: Lookup,
  need: Need,
  known: ReadonlySet<string | undefined>,
): number {
  if (needs.some(({ kinds }) => kinds[0] === need.kinds[0])) return -Infinity;
  const further = needs.filter(({ kinds }) => !known.has(kinds[0])).length;
  const rest =
    need.collection && source.path.startsWith(need.collection)
      ? source.path.slice(need.collection.length)
      : undefined;
  const isCollection =
    rest !== undefined && /^(?:\/(?:search|list|page|query|json))?\/?$/.test(rest);
  return (
    (isCollection ? POINTS.collection : 0) +
    (searches ? POINTS.search : 0) +
    further * POINTS.furtherId +
    depth * POINTS.segment
  );
}
