import { isObject, type JsonObject, pointerTo, valueAt } from "../../text/json.js";

export const COMPONENTS = "/components/schemas/";

// Relative identifiers need some absolute base. Nothing is ever fetched from it.
const DOCUMENT_URI = "spec://document/root";
const DATA_KEYWORDS: ReadonlySet<string> = new Set(["const", "enum", "example", "examples"]);

/** The key of a named schema: a component's name, or else the pointer itself. */
export function nameAt(pointer: string): string {
  const rest = pointer.slice(COMPONENTS.length);
  if (!pointer.startsWith(COMPONENTS) || rest.includes("/")) return `#${pointer}`;
  return rest.replaceAll("~1", "/").replaceAll("~0", "~");
}

/** Finds what a `$ref` means within one document: a pointer, an `$anchor` or an `$id`. */
export class References {
  readonly #document: JsonObject;
  readonly #direct = new Map<string, string | undefined>();
  #identified: Map<string, string> | undefined;

  constructor(document: JsonObject) {
    this.#document = document;
  }

  /** The pointer of the target, if it exists. `from` is the pointer of the schema with the `$ref`. */
  locate(ref: string, from: string): string | undefined {
    if (!ref.startsWith("#/components/")) return this.#byUri(ref, from) ?? this.#byPointer(ref);
    if (!this.#direct.has(ref)) this.#direct.set(ref, this.#byPointer(ref));
    return this.#direct.get(ref);
  }

  #byPointer(ref: string, root = ""): string | undefined {
    if (!/^#(?:\/|$)/.test(ref)) return undefined;
    // Java tools leave `%` and `«` as they are, and others encode them.
    return [decoded(ref), ref]
      .map((text) => root + text.slice(1))
      .find((pointer) => {
        const node = valueAt(this.#document, pointer);
        return isObject(node) || typeof node === "boolean";
      });
  }

  #byUri(ref: string, from: string): string | undefined {
    this.#identified ??= identify(this.#document);
    const [address = "", fragment = ""] = ref.split(/#(.*)/s);
    const resource = joinUri(this.#baseAt(from), address);
    if (fragment && !fragment.startsWith("/"))
      return this.#identified.get(`${resource}#${fragment}`);
    const root = this.#identified.get(resource);
    return root === undefined ? undefined : this.#byPointer(`#${fragment}`, root);
  }

  #baseAt(pointer: string): string {
    let base = DOCUMENT_URI;
    let node: unknown = this.#document;
    for (const [index, key] of pointer.split("/").entries()) {
      if (index > 0) node = valueAt(node, `/${key}`);
      if (isObject(node) && typeof node.$id === "string") base = joinUri(base, node.$id);
    }
    return base;
  }
}

/** The pointer of each `$id` and anchor, by absolute URI. */
function identify(document: JsonObject): Map<string, string> {
  const found = new Map([[DOCUMENT_URI, ""]]);
  const seen = new Set<object>();
  const pending: [object, string, string][] = [[document, "", DOCUMENT_URI]];
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    const [node, pointer, outer] = entry;
    const { $id, $anchor, $dynamicAnchor } = node as JsonObject;
    const base = typeof $id === "string" ? joinUri(outer, $id) : outer;
    if (base !== outer) found.set(base, pointer);
    for (const anchor of [$anchor, $dynamicAnchor]) {
      if (typeof anchor === "string") found.set(`${base}#${anchor}`, pointer);
    }
    for (const [key, child] of Object.entries(node as JsonObject)) {
      if (typeof child !== "object" || child === null || seen.has(child)) continue;
      seen.add(child);
      if (!DATA_KEYWORDS.has(key)) pending.push([child, pointerTo(pointer, key), base]);
    }
  }
  return found;
}

function joinUri(base: string, relative: string): string {
  if (!relative || !URL.canParse(relative, base)) return relative || base;
  return new URL(relative, base).href.replace(/#.*/s, "");
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
