import { isObject, type JsonObject, valueAt } from "../../../base/json.js";

export const COMPONENTS = "/components/schemas/";

/** The key of a named schema: a component's name, or else `#` and the pointer. A named API's start with `name::`. */
export function nameAt(pointer: string, apiName?: string): string {
  if (apiName !== undefined) return `${apiName}::${nameAt(pointer)}`;
  const rest = pointer.slice(COMPONENTS.length);
  if (!pointer.startsWith(COMPONENTS) || rest.includes("/")) return `#${pointer}`;
  return rest.replaceAll("~1", "/").replaceAll("~0", "~");
}

export interface Referent {
  node: unknown;
  pointer: string;
}

/** Finds what a `$ref` points to. Reading a source has turned anchors and other files into pointers. */
export class References {
  readonly #document: JsonObject;
  readonly #found = new Map<string, Referent | undefined>();

  constructor(document: JsonObject) {
    this.#document = document;
  }

  follow(ref: unknown): Referent | undefined {
    if (typeof ref !== "string" || !/^#(?:\/|$)/.test(ref)) return undefined;
    if (!this.#found.has(ref)) {
      const referent = [ref, decoded(ref)]
        .map((text) => ({ node: valueAt(this.#document, text.slice(1)), pointer: text.slice(1) }))
        .find(({ node }) => isObject(node) || typeof node === "boolean");
      this.#found.set(ref, referent);
    }
    return this.#found.get(ref);
  }
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
