import { isObject, type JsonObject, pointerTo } from "../text/json.js";
import { type Field, FIELDS, type Kind, SECTIONS } from "./fields.js";
import { MAX_DEPTH, refuse } from "./limits.js";
import { setOwn } from "./objects.js";
import { coerce } from "./repair/scalars.js";
import type { Trail } from "./source-map.js";

/** An object or list and where it stands. Pointers are built only when something needs one. */
export interface Site {
  node: JsonObject;
  /** Absent for a list, a map or a scalar. */
  kind?: Kind;
  key: string | number;
  parent?: Site;
}

export function pointerOf(site: Site): string {
  return site.parent ? pointerTo(pointerOf(site.parent), site.key) : "";
}

export function isRef(value: unknown): value is JsonObject & { $ref: string } {
  return isObject(value) && typeof value.$ref === "string";
}

const CALLBACK_ITEM: Field = { holds: "one", of: "pathItem" };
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
 * The one walk over a document. It lists what later stages work on, and mends or removes each node
 * of the wrong type, so that they need not check again. Examples and extensions are not entered.
 */
export class Survey {
  /** Every `$ref`, also where the specification allows none. */
  readonly refs: Site[] = [];
  readonly #sites = new Map<Kind, Site[]>();
  readonly #trail: Trail;
  #depth = 0;

  constructor(document: JsonObject, trail: Trail) {
    this.#trail = trail;
    this.add({ node: document, kind: "document", key: "" });
  }

  all(kind: Kind): Site[] {
    let sites = this.#sites.get(kind);
    if (!sites) this.#sites.set(kind, (sites = []));
    return sites;
  }

  /** Walks one object. Used from outside for a part that only a `$ref` leads to. */
  add(site: Site & { kind: Kind }): void {
    const { node, kind } = site;
    // Copying refs in can nest a document more deeply than its text was.
    if (++this.#depth > MAX_DEPTH) refuse("too-deep", this.#trail.locate(pointerOf(site)));
    this.all(kind).push(site);
    if (typeof node.$ref === "string") this.refs.push(site);
    const fields = FIELDS[kind];
    for (const key in node) {
      const field =
        kind === "callback" && !/^(x-|\$ref$)/.test(key) ? CALLBACK_ITEM : fields.get(key);
      if (field) this.#visitField(site, key, field);
    }
    this.#depth--;
  }

  #visitField(parent: Site, key: string, field: Field): void {
    const owner = parent.node;
    const value = owner[key];
    if (field.holds === "text" && typeof value === "string") return;
    // Serialisers write null for whatever is unset.
    if (value == null) {
      delete owner[key];
      return;
    }
    if (field.holds !== "one" && isRef(value))
      return void this.refs.push({ node: value, key, parent });

    let sound: boolean;
    if (field.holds === "one") {
      const tuple = key === "items" && Array.isArray(value) && parent.kind === "schema";
      sound = tuple
        ? this.#visitList(parent, key, "schema")
        : this.#visitChild(parent, key, field.of);
    } else if (field.holds === "list") {
      sound = this.#visitList(parent, key, field.of);
    } else if (field.holds === "map") {
      sound = this.#visitMap(parent, key, field);
    } else {
      owner[key] = coerce(value, field.holds);
      sound = owner[key] !== undefined;
    }
    if (sound) return;
    if (!isBlank(value)) this.#warn(parent, key, EXPECTED[field.holds]);
    delete owner[key];
  }

  #visitList(parent: Site, key: string, kind: Kind): boolean {
    const value = parent.node[key];
    // A forgotten dash in YAML makes a list of one into that one.
    const items: unknown = isObject(value) && !isBlank(value) ? [value] : value;
    if (!Array.isArray(items)) return false;
    const site = { node: items as unknown as JsonObject, key, parent };
    for (const [index, item] of items.entries()) {
      if (!this.#visitChild(site, index, kind) && item !== null)
        this.#warn(site, index, EXPECTED.one);
    }
    const sound = (item: unknown): boolean => isSound(item, kind);
    parent.node[key] = items.every(sound) ? items : items.filter(sound);
    return true;
  }

  #visitMap(parent: Site, key: string, field: Field & { holds: "map" }): boolean {
    const node = parent.node[key];
    if (!isObject(node)) return false;
    const site = { node, key, parent };
    for (const name in node) {
      if (field.extensible && name.startsWith("x-")) continue;
      if (key === "dependencies" && Array.isArray(node[name])) continue;
      if (this.#visitChild(site, name, field.of)) continue;
      // The name still says that the property, status or media type exists.
      const keepsName = ["schema", "response", "mediaType"].includes(field.of);
      if (node[name] !== null && field.of !== "example") this.#warn(site, name, EXPECTED.one);
      setOwn(node, name, {});
      if (keepsName) this.#visitChild(site, name, field.of);
      else delete node[name];
    }
    return true;
  }

  #visitChild(parent: Site, key: string | number, kind: Kind): boolean {
    const shorthand = expandShorthand(parent.node[key], kind);
    if (shorthand) setOwn(parent.node, String(key), shorthand);
    const node = parent.node[key];
    if (isObject(node)) this.add({ node, kind, key, parent });
    return isSound(node, kind);
  }

  #warn(parent: Site, key: string | number, expected: string): void {
    this.#trail.warn(pointerTo(pointerOf(parent), key), {
      code: "wrong-type",
      message: `${typeof key === "number" ? "This entry" : JSON.stringify(key)} should be ${expected}, so what it holds is ignored.`,
      fix: "Correct it in the spec.",
    });
  }
}

function isSound(value: unknown, kind: Kind): boolean {
  return isObject(value) || (kind === "schema" && typeof value === "boolean");
}

/** PHP writes an empty object as `[]`, and some tools write an empty string. */
function isBlank(value: unknown): boolean {
  return value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** A bare string where an object belongs is that object's main field. */
function expandShorthand(value: unknown, kind: Kind): JsonObject | undefined {
  if (typeof value !== "string" || value === "") return undefined;
  if (value.startsWith("#/") && SECTIONS[kind]) return { $ref: value };
  if (kind === "schema") return { type: value };
  if (kind === "server") return { url: value };
  if (kind === "tag") return { name: value };
  if (kind === "response") return { description: value };
  return kind === "requirement" ? { [value]: [] } : undefined;
}
