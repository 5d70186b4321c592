import { listOf } from "../../base/json.js";
import { cached, memoize } from "../../base/lazy.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { flatten, mergeAlternatives, recordOf } from "./forms.js";
import { type Detail, objectWith, Rendering, type SchemaSource } from "./render.js";

/** Above this many bytes, Codex strips a schema of its descriptions. */
export const LISTED_BYTES = 4900;

/** An argument's description is never cut below this many characters. */
export const ALWAYS_SHOWN = 160;

// Where the arguments alone pass the limit, their small parts are still worth showing.
const OVERDRAFT = 2000;
const SMALLEST_SCHEMA = 16;
const FULL: Detail = { depth: 6, clip: 800 };
const LEAST: Detail = { depth: 0, clip: ALWAYS_SHOWN };

/** The order in which room is spent: on structure near the top, then on words, then on depth. */
const STEPS: Partial<Detail>[] = [
  { depth: 1, brief: true },
  { depth: 1, brief: false },
  { depth: 2, brief: true },
  { clip: FULL.clip },
  { depth: 2, brief: false },
  ...[3, 4, 5].flatMap((depth) => [true, false].map((brief) => ({ depth, brief }))),
];

interface View {
  rendered: JsonSchema;
  bytes: number;
  /** More depth would show more, and has not yet been found too large. */
  canGrow: boolean;
  isExhausted: boolean;
}

interface Shown extends View {
  name: string;
  schema: unknown;
  detail: Detail;
}

/** A large API takes the same arguments in thousands of operations, so each is rendered once. */
const viewsOf = memoize((_source: SchemaSource) => new Map<string, View | undefined>());

/** An object schema as every host accepts it, in about `budget` bytes where its top level allows. */
export function fitForHosts(
  root: unknown,
  source: SchemaSource,
  budget = LISTED_BYTES,
): JsonSchema {
  const objects = flatten(root, source.find).forms.filter(({ node }) => node.type === "object");
  const { node, refs } = mergeAlternatives(objects);
  const required = listOf(node.required);
  const show = (name: string, schema: unknown, detail: Detail): Shown | undefined => {
    const view = viewOf(schema, detail, { source, budget, refs });
    return view && { name, schema, detail, ...view };
  };
  const showAll = (detail: Detail): Shown[] =>
    Object.entries(recordOf(node.properties)).flatMap(
      ([name, schema]) => show(name, schema, detail) ?? [],
    );
  const assemble = (parts: Shown[]): JsonSchema => ({
    type: "object",
    properties: {},
    ...objectWith(
      parts.map(({ name, rendered }) => [name, rendered]),
      required,
    ),
    ...(node.additionalProperties === false && { additionalProperties: false }),
  });

  const full = showAll(FULL);
  const mayFit = full.reduce((sum, { bytes }) => sum + bytes, 0) <= budget;
  if (mayFit && bytesOf(assemble(full)) <= budget) return assemble(full);

  const parts = showAll(LEAST);
  const least = bytesOf(assemble(parts));
  let room = least <= budget ? budget - least : OVERDRAFT;
  const isOptional = ({ name }: Shown): number => Number(!required.includes(name));
  const byNeed = parts.toSorted((a, b) => isOptional(a) - isOptional(b));
  for (const step of STEPS) {
    for (const part of byNeed) {
      const deepens = step.depth !== undefined;
      if (deepens && !part.canGrow) continue;
      const next = show(part.name, part.schema, { ...part.detail, ...step });
      const cost = next && !next.isExhausted ? next.bytes - part.bytes : Infinity;
      if (cost <= room) {
        room -= cost;
        Object.assign(part, next, deepens ? {} : { canGrow: part.canGrow });
      } else if (deepens) part.canGrow = false;
    }
  }
  return assemble(parts);
}

function viewOf(
  schema: unknown,
  { depth, clip, brief }: Detail,
  { source, budget, refs }: { source: SchemaSource; budget: number; refs: string[] },
): View | undefined {
  const key = JSON.stringify([schema, depth, clip, brief, budget, refs]);
  return cached(viewsOf(source), key, () => {
    const rendering = new Rendering(source, budget / SMALLEST_SCHEMA, brief);
    const rendered = rendering.render(schema, depth, clip, refs);
    const { isCut: canGrow, isExhausted } = rendering;
    return rendered && { rendered, bytes: bytesOf(rendered), canGrow, isExhausted };
  });
}

function bytesOf(schema: JsonSchema): number {
  return Buffer.byteLength(JSON.stringify(schema));
}
