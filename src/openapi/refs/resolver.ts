import { isObject, type JsonObject, pointerTo, valueAt } from "../../text/json.js";
import { SECTIONS } from "../fields.js";
import { isRef, pointerOf, type Site, type Survey } from "../object-index.js";
import { percentDecoded } from "../../text/url.js";

const NAMED = /^\/(?:components\/\w+|definitions|parameters|responses|\$defs)\/(.+)$/s;
const MAX_HOPS = 8;

/** Finds what a `$ref` means within one document, forgiving the ways in which tools misspell one. */
export class Resolver {
  readonly #document: JsonObject;
  /** The document's own address. */
  readonly #base: string;
  /** Pointers by absolute URI: the document, each `$id` and each `$anchor`. */
  readonly #named = new Map<string, string>();
  readonly #hasIds: boolean;
  readonly #known = new Map<string, string>();

  constructor(document: JsonObject, survey: Survey, address: string) {
    this.#document = document;
    this.#base = absolute(document.$self, address) ?? address;
    this.#named.set(address, "").set(this.#base, "");
    this.#hasIds = survey.all("schema").some(({ node }) => node.$id !== undefined);
    for (const site of survey.all("schema")) {
      const { $id, $anchor, $dynamicAnchor } = site.node;
      if (typeof $id === "string") this.#name(absolute($id, this.#baseAt(site.parent)), site);
      if (typeof $anchor === "string") this.#name(`${this.#baseAt(site)}#${$anchor}`, site);
      if (typeof $dynamicAnchor === "string")
        this.#name(`${this.#baseAt(site)}#${$dynamicAnchor}`, site);
    }
  }

  /** The pointer of the target, if it is in this document. */
  resolve(ref: string, site: Site): string | undefined {
    const known = this.#known.get(ref);
    if (known !== undefined) return known;
    const [uri, fragment] = splitRef(ref.trim());
    const base = this.#baseAt(site);
    const resource = uri === "" ? base : absolute(uri, base);
    const root = this.#named.get(resource ?? "");
    if (root === undefined)
      return this.#byName(ref.replace(/^\/?(components\/\w+|definitions)\//, ""), site);

    const anchored = this.#named.get(`${resource}#${fragment}`);
    if (anchored !== undefined) return anchored;
    const pointer = fragment === "" || /^(\/|%2F)/i.test(fragment) ? fragment : `/${fragment}`;
    const exact = this.#within(root, pointer) ?? this.#within("", pointer);
    if (exact && !this.#hasIds) this.#known.set(ref, exact);
    // The empty pointer is the whole document, which no `$ref` can mean.
    return (
      exact ||
      (this.#inEnclosingSchema(pointer, site) ??
        this.#misplaced(pointer, site) ??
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
      const node = valueAt(this.#document, nearest);
      if (!isRef(node) || !node.$ref.startsWith("#/")) return undefined;
      return this.#throughRefs(node.$ref.slice(1) + moved.slice(end), hops + 1);
    }
    return undefined;
  }

  #name(uri: string | undefined, site: Site): void {
    const key = uri?.replace(/#$/, "");
    if (key !== undefined && !this.#named.has(key)) this.#named.set(key, pointerOf(site));
  }

  #baseAt(site: Site | undefined): string {
    if (!site || !this.#hasIds) return this.#base;
    const outer = this.#baseAt(site.parent);
    const own = site.kind === "schema" ? absolute(site.node.$id, outer) : undefined;
    return splitRef(own ?? outer)[0];
  }

  #within(root: string, pointer: string): string | undefined {
    return [root + pointer, root + percentDecoded(pointer)].find(
      (candidate) => valueAt(this.#document, candidate) != null,
    );
  }

  /** A JSON Schema pasted into a spec still says `#/$defs/Name`, meaning its own root. */
  #inEnclosingSchema(pointer: string, site: Site): string | undefined {
    if (!/^(\/\$defs\/|\/definitions\/|$)/.test(pointer)) return undefined;
    let found: string | undefined;
    for (let outer: Site | undefined = site; outer; outer = outer.parent) {
      if (outer.kind === "schema") found = this.#within(pointerOf(outer), pointer) ?? found;
    }
    return found;
  }

  /** Swagger's layout in an OpenAPI 3 document or the reverse, or a name with an unescaped `/`. */
  #misplaced(pointer: string, site: Site): string | undefined {
    const rest = NAMED.exec(pointer)?.[1];
    const section = site.kind && SECTIONS[site.kind];
    if (rest === undefined || section === undefined) return undefined;
    return this.#within(`/components/${section}`, `/${rest}`) ?? this.#byName(rest, site);
  }

  #byName(name: string, site: Site): string | undefined {
    const section = site.kind && SECTIONS[site.kind];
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

/** What a node stands for, once refs are linked: none then dangles or leads only to itself. */
export function follow(document: JsonObject, value: unknown): JsonObject {
  let target = value;
  while (isRef(target)) target = valueAt(document, target.$ref.slice(1));
  return isObject(target) ? target : {};
}
