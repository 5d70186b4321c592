import { type JsonObject, pointerTo, valueAtPointer } from "../../../base/json.js";
import { percentDecoded } from "../../input/url.js";
import { COMPONENT_SECTIONS } from "../fields.js";
import type { SpecDraft } from "../object-index.js";
import { isRef, pointerOf, type Position } from "../walk.js";

const NAMED = /^\/(?:components\/\w+|definitions|parameters|responses|\$defs)\/(.+)$/s;
const MAX_HOPS = 8;

/**
 * Resolves a `$ref` within one document, also when it is misspelt as some tools do. Base URIs follow
 * https://json-schema.org/draft/2020-12/json-schema-core#section-8.2
 */
export class Resolver {
  readonly #document: JsonObject;
  /** The document's own address. */
  readonly #base: string;
  /** Pointers by absolute URI: the document, each `$id` and each `$anchor`. */
  readonly #named = new Map<string, string>();
  readonly #hasIds: boolean;
  readonly #known = new Map<string, string>();

  constructor({ document, index, address }: SpecDraft) {
    this.#document = document;
    this.#base = absolute(document.$self, address) ?? address;
    this.#named.set(address, "").set(this.#base, "");
    this.#hasIds = index.all("schema").some(({ node }) => node.$id !== undefined);
    for (const position of index.all("schema")) {
      const { $id, $anchor, $dynamicAnchor } = position.node;
      if (typeof $id === "string")
        this.#name(absolute($id, this.#baseAt(position.parent)), position);
      if (typeof $anchor === "string") this.#name(`${this.#baseAt(position)}#${$anchor}`, position);
      if (typeof $dynamicAnchor === "string")
        this.#name(`${this.#baseAt(position)}#${$dynamicAnchor}`, position);
    }
  }

  /** The pointer of the target, if it is in this document. */
  resolve(ref: string, position: Position): string | undefined {
    const known = this.#known.get(ref);
    if (known !== undefined) return known;
    const [uri, fragment] = splitRef(ref.trim());
    const base = this.#baseAt(position);
    const resource = uri === "" ? base : absolute(uri, base);
    const root = this.#named.get(resource ?? "");
    if (root === undefined)
      return this.#byName(ref.replace(/^\/?(components\/\w+|definitions)\//, ""), position);

    const anchored = this.#named.get(`${resource}#${fragment}`);
    if (anchored !== undefined) return anchored;
    const pointer = fragment === "" || /^(\/|%2F)/i.test(fragment) ? fragment : `/${fragment}`;
    const exact = this.#within(root, pointer) ?? this.#within("", pointer);
    if (exact && !this.#hasIds) this.#known.set(ref, exact);
    // The empty pointer is the whole document, which no `$ref` can mean.
    return (
      exact ||
      (this.#inEnclosingSchema(pointer, position) ??
        this.#misplaced(pointer, position) ??
        this.#throughRefs(pointer))
    );
  }

  /** Bundlers write pointers that pass through another `$ref`. Swagger's definitions have also moved. */
  #throughRefs(pointer: string, hops = 0): string | undefined {
    const moved = pointer.replace(/^\/definitions(?=\/)/, "/components/schemas");
    const found = this.#within("", pointer) ?? this.#within("", moved);
    if (found !== undefined || hops === MAX_HOPS) return found || undefined;
    for (let end = moved.lastIndexOf("/"); end > 0; end = moved.lastIndexOf("/", end - 1)) {
      const nearest = this.#within("", moved.slice(0, end));
      if (nearest === undefined) continue;
      const node = valueAtPointer(this.#document, nearest);
      if (!isRef(node) || !node.$ref.startsWith("#/")) return undefined;
      return this.#throughRefs(node.$ref.slice(1) + moved.slice(end), hops + 1);
    }
    return undefined;
  }

  #name(uri: string | undefined, position: Position): void {
    const key = uri?.replace(/#$/, "");
    if (key !== undefined && !this.#named.has(key)) this.#named.set(key, pointerOf(position));
  }

  #baseAt(position: Position | undefined): string {
    if (!position || !this.#hasIds) return this.#base;
    const outer = this.#baseAt(position.parent);
    const own = position.kind === "schema" ? absolute(position.node.$id, outer) : undefined;
    return splitRef(own ?? outer)[0];
  }

  #within(root: string, pointer: string): string | undefined {
    return [root + pointer, root + percentDecoded(pointer)].find(
      (candidate) => valueAtPointer(this.#document, candidate) != null,
    );
  }

  /** A JSON Schema pasted into a spec still says `#/$defs/Name`, meaning its own root. */
  #inEnclosingSchema(pointer: string, position: Position): string | undefined {
    if (!/^(\/\$defs\/|\/definitions\/|$)/.test(pointer)) return undefined;
    let found: string | undefined;
    for (let outer: Position | undefined = position; outer; outer = outer.parent) {
      if (outer.kind === "schema") found = this.#within(pointerOf(outer), pointer) ?? found;
    }
    return found;
  }

  /** Swagger's layout in an OpenAPI 3 document or the reverse, or a name with an unescaped `/`. */
  #misplaced(pointer: string, position: Position): string | undefined {
    const rest = NAMED.exec(pointer)?.[1];
    const section = position.kind && COMPONENT_SECTIONS[position.kind];
    if (rest === undefined || section === undefined) return undefined;
    return this.#within(`/components/${section}`, `/${rest}`) ?? this.#byName(rest, position);
  }

  #byName(name: string, position: Position): string | undefined {
    const section = position.kind && COMPONENT_SECTIONS[position.kind];
    if (section === undefined) return undefined;
    return [`/components/${section}`, section === "schemas" ? "/definitions" : `/${section}`]
      .map((container) => this.#within(container, pointerTo("", name)))
      .find((pointer) => pointer !== undefined);
  }
}

export function splitRef(ref: string): [uri: string, fragment: string] {
  const hash = ref.indexOf("#");
  return hash < 0 ? [ref, ""] : [ref.slice(0, hash), ref.slice(hash + 1)];
}

export function absolute(uri: unknown, base: string): string | undefined {
  return typeof uri === "string" && URL.canParse(uri, base) ? new URL(uri, base).href : undefined;
}
