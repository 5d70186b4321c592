import { isObject, type JsonObject, pointerTo, setOwn } from "../../base/json.js";
import { cached } from "../../base/lazy.js";
import { coerce, COMPONENT_SECTIONS, type ObjectKind, type SpecField } from "./fields.js";
import { MAX_SPEC_DEPTH, refuseSpec } from "./limits.js";
import type { SourceMap } from "./source.js";
import { isRef, type ObjectPosition, pointerOf, type Position, traverse } from "./walk.js";

const EXPECTED = {
  text: "text",
  flag: "true or false",
  number: "a number",
  texts: "a list",
  values: "a list",
  list: "a list",
  map: "an object",
  one: "an object",
};

/**
 * Lists the objects of an untrusted document by kind. On the way it converts or removes each value
 * of the wrong type, so that later stages need not check the type of any field in `FIELDS`.
 */
export class ObjectIndex {
  /** Every `$ref`, also where the specification allows none. */
  readonly refs: Position[] = [];
  readonly #byKind = new Map<ObjectKind, Position[]>();
  readonly #sourceMap: SourceMap;

  constructor(document: JsonObject, sourceMap: SourceMap) {
    this.#sourceMap = sourceMap;
    this.add({ node: document, kind: "document", key: "" });
  }

  /** In document order, so an outer object comes before those inside it. */
  all(kind: ObjectKind): Position[] {
    return cached(this.#byKind, kind, () => []);
  }

  /** Indexes an object and all inside it. Also used for a part that only a `$ref` leads to. */
  add(root: ObjectPosition): void {
    const enter = (position: ObjectPosition, depth: number): boolean => {
      // Copying refs in can nest a document more deeply than its text was.
      if (depth > MAX_SPEC_DEPTH)
        refuseSpec("too-deep", this.#sourceMap.locate(pointerOf(position)));
      this.all(position.kind).push(position);
      if (isRef(position.node)) this.refs.push(position);
      return true;
    };
    traverse(root, enter, (parent, key, field) => this.#repairField(parent, key, field));
  }

  /** Returns what to traverse. A list keeps its bad entries for that, so pointers match the source. */
  #repairField(parent: Position, key: string, field: SpecField): unknown {
    const owner = parent.node;
    const value = owner[key];
    if (field.holds === "text" && typeof value === "string") return value;
    // Serialisers write null for whatever is unset.
    if (value == null) {
      delete owner[key];
      return undefined;
    }
    if (field.holds !== "one" && isRef(value))
      return void this.refs.push({ node: value, key, parent });

    const isTuple = key === "items" && Array.isArray(value) && parent.kind === "schema";
    let repaired: unknown;
    if (!("of" in field)) repaired = owner[key] = coerce(value, field.holds);
    else if (field.holds === "map") repaired = this.#repairMap(parent, key, field);
    else if (field.holds === "list" || isTuple) repaired = this.#repairList(parent, key, field.of);
    else if (repairMember(owner, key, field.of)) repaired = owner[key];
    if (repaired !== undefined) return repaired;
    if (!isBlank(value)) this.#warn(parent, key, EXPECTED[field.holds]);
    delete owner[key];
    return undefined;
  }

  #repairList(parent: Position, key: string, kind: ObjectKind): unknown[] | undefined {
    const value = parent.node[key];
    // In YAML, a list of one item whose dash was forgotten reads as that item.
    const items: unknown = isObject(value) && !isBlank(value) ? [value] : value;
    if (!Array.isArray(items)) return undefined;
    const node = items as unknown as JsonObject;
    for (const [at, item] of items.entries()) {
      if (!repairMember(node, String(at), kind) && item !== null)
        this.#warn({ node, key, parent }, at, EXPECTED.one);
    }
    const fits = (item: unknown): boolean => isOfKind(item, kind);
    parent.node[key] = items.every(fits) ? items : items.filter(fits);
    return items;
  }

  #repairMap(parent: Position, key: string, field: SpecField & { holds: "map" }): unknown {
    const node = parent.node[key];
    if (!isObject(node)) return undefined;
    for (const name in node) {
      if (field.extensible && name.startsWith("x-")) continue;
      if (key === "dependencies" && Array.isArray(node[name])) continue;
      if (repairMember(node, name, field.of)) continue;
      if (node[name] !== null && field.of !== "example")
        this.#warn({ node, key, parent }, name, EXPECTED.one);
      // The name still says that the property, status or media type exists.
      if (["schema", "response", "mediaType"].includes(field.of)) setOwn(node, name, {});
      else delete node[name];
    }
    return node;
  }

  #warn(parent: Position, key: string | number, expected: string): void {
    this.#sourceMap.warn(pointerTo(pointerOf(parent), key), {
      code: "wrong-type",
      message: `${typeof key === "number" ? "This entry" : JSON.stringify(key)} should be ${expected}, so what it holds is ignored.`,
      fix: "Correct it in the spec.",
    });
  }
}

/** Expands a shorthand in place, and returns whether the member is then an object of this kind. */
function repairMember(owner: JsonObject, key: string, kind: ObjectKind): boolean {
  const expanded = expandShorthand(owner[key], kind);
  if (expanded) setOwn(owner, key, expanded);
  return isOfKind(owner[key], kind);
}

function isOfKind(value: unknown, kind: ObjectKind): boolean {
  return isObject(value) || (kind === "schema" && typeof value === "boolean");
}

/** PHP writes an empty object as `[]`, and some tools write an empty string. */
function isBlank(value: unknown): boolean {
  return value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** A bare string where an object belongs is that object's main field. */
function expandShorthand(value: unknown, kind: ObjectKind): JsonObject | undefined {
  if (typeof value !== "string" || value === "") return undefined;
  if (value.startsWith("#/") && COMPONENT_SECTIONS[kind]) return { $ref: value };
  if (kind === "schema") return { type: value };
  if (kind === "server") return { url: value };
  if (kind === "tag") return { name: value };
  if (kind === "response") return { description: value };
  return kind === "requirement" ? { [value]: [] } : undefined;
}

/** A spec on its way to being one repaired document. Each stage changes it in place. */
export interface SpecDraft {
  document: JsonObject;
  /** The URL of its main file. */
  address: string;
  index: ObjectIndex;
  sourceMap: SourceMap;
}

/** The index must be built again after a stage that reshapes the document. */
export function reindex(draft: SpecDraft): void {
  draft.index = new ObjectIndex(draft.document, draft.sourceMap);
}
