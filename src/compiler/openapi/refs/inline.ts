import { isObject, type JsonObject, valueAt } from "../../../base/json.js";
import { roleAt, SECTIONS } from "../fields.js";
import { MAX_EXPANSION_BYTES, refuse } from "../limits.js";
import { ObjectIndex } from "../object-index.js";
import { setOwn } from "../objects.js";
import type { SourceMap } from "../source-map.js";
import { pointerOf, type Position } from "../walk.js";
import { Resolver } from "./resolver.js";

/** A chain longer than this is taken for a cycle, and is then reported as dangling. */
const MAX_ROUNDS = 8;

/** Whether a `$ref` here is replaced by its target, because no later stage would look for one. */
export function isInlined(position: Position, swagger: boolean): boolean {
  if (position.kind === undefined || SECTIONS[position.kind] === undefined) return true;
  if (position.kind === "pathItem") return String(position.parent?.key).endsWith("paths");
  return swagger && position.kind !== "schema";
}

/** Copies in the target of each such `$ref`, and returns a index of the result. */
export function inlineRefs(
  document: JsonObject,
  first: ObjectIndex,
  address: string,
  sourceMap: SourceMap,
): ObjectIndex {
  let index = first;
  let copiedBytes = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const positions = index.refs.filter((position) => isInlined(position, "swagger" in document));
    if (positions.length === 0) break;
    const resolver = new Resolver(document, index, address);
    const bytesBefore = copiedBytes;
    for (const position of positions) {
      const { $ref, ...siblings } = position.node;
      const from = resolver.resolve(String($ref), position);
      const to = pointerOf(position);
      if (from === undefined || !position.parent || `${to}/`.startsWith(`${from}/`)) continue;
      const role = roleAt(from);
      const isSchema = position.kind === "response" && role === "schema";
      // One item may stand for a list, because indexing wraps it in one.
      const fits = [role, `list of ${role}`].includes(position.kind ?? roleAt(to));
      if (role !== undefined && !fits && !isSchema) continue;
      const text = JSON.stringify(valueAt(document, from) ?? null);
      copiedBytes += text.length;
      if (copiedBytes > MAX_EXPANSION_BYTES) refuse("ref-expansion", sourceMap.locate(to));
      const copy: unknown = JSON.parse(text);

      const merged = isObject(copy) ? { ...copy, ...siblings } : copy;
      setOwn(
        position.parent.node,
        String(position.key),
        isSchema ? { schema: { $ref }, ...siblings } : merged,
      );
      sourceMap.moved(from, to);
    }
    if (copiedBytes === bytesBefore) break;
    sourceMap.endStage();
    index = new ObjectIndex(document, sourceMap);
  }
  return index;
}
