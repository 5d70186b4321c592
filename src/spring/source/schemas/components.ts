import { capitalise, freeName, pascalCase } from "../../../base/case.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import { groupBy, sortedBy } from "../../../base/order.js";
import type { Location } from "../../../compiler/diagnostics/diagnostic.js";
import type { SchemaObject } from "../../../compiler/openapi/document.js";
import type { JavaType } from "../model/types.js";

interface Component {
  type: JavaType;
  /** Tells this apart from other schemas of the same type, such as `ForUpdate`. */
  variant: string;
  schema: JsonObject;
}

const PREFIX = "#/components/schemas/";

/** The named schemas. Names wait until all are known, so that a clash renames both sides alike. */
export class Components {
  readonly #ids = new Map<string, number>();
  readonly #components: Component[] = [];
  /** Where each part of the document comes from. */
  readonly locations = new WeakMap<object, Location>();

  /** A reference to the schema of that key, built on first use. `build` may refer to it in turn. */
  ref(key: string, type: JavaType, variant: string, build: () => JsonObject): JsonObject {
    let id = this.#ids.get(key);
    if (id === undefined) {
      const component = { type, variant, schema: {} };
      id = this.#components.push(component) - 1;
      this.#ids.set(key, id);
      component.schema = build();
    }
    return { $ref: `${PREFIX}${id}` };
  }

  /** Names the schemas, points the references under `root` at those names, and drops unset keys. */
  finish(root: JsonObject): Record<string, SchemaObject> {
    const names = this.#names();
    const schemas = this.#components.map(({ schema }, id) => [names[id] ?? "", schema] as const);
    const seen = new Set<object>();
    const visit = (node: unknown): void => {
      if (Array.isArray(node)) node.forEach(visit);
      if (!isObject(node) || seen.has(node)) return;
      seen.add(node);
      for (const [key, value] of Object.entries(node)) {
        if (value === undefined) delete node[key];
        else if (key === "$ref" && typeof value === "string")
          node.$ref = PREFIX + names[Number(value.slice(PREFIX.length))];
        else visit(value);
      }
    };
    visit([root, ...schemas]);
    return Object.fromEntries(sortedBy(schemas, ([name]) => name));
  }

  #names(): string[] {
    const classNames = nameClasses(this.#components.flatMap(({ type }) => classesIn(type)));
    const nameOf = (type: JavaType): string =>
      (classNames.get(type.qualifiedName) ??
        (type.name === "[]" ? "List" : capitalise(type.name))) + type.args.map(nameOf).join("");
    const plain = this.#components.map(({ type }) => nameOf(type).replace(/[^\p{L}\p{N}_]/gu, "_"));
    const namesakes = groupBy(plain, (name) => name);

    const taken = new Set<string>();
    return this.#components.map(({ variant }, id) => {
      const base = plain[id] ?? "";
      const wanted = namesakes.get(base)?.length === 1 ? base : base + variant;
      const name = freeName(wanted, (each) => taken.has(each));
      taken.add(name);
      return name;
    });
  }
}

function classesIn(type: JavaType): string[] {
  return [...(type.declaration ? [type.qualifiedName] : []), ...type.args.flatMap(classesIn)];
}

/** A simple name where it is unique. Otherwise it gains the nearest outer class or package that differs. */
function nameClasses(qualifiedNames: string[]): Map<string, string> {
  const split = Array.from(new Set(qualifiedNames), (name) => name.split("."));
  const bySimpleName = groupBy(split, (parts) => parts.at(-1) ?? "");
  const names = new Map<string, string>();
  for (const [simple, namesakes] of bySimpleName) {
    for (const parts of namesakes) {
      let rivals = namesakes.filter((other) => other !== parts);
      let name = simple;
      for (const part of parts.slice(0, -1).reverse()) {
        const remaining = rivals.filter((other) => other.includes(part));
        if (remaining.length < rivals.length)
          name = (/^[A-Z]/.test(part) ? part : pascalCase(part)) + name;
        rivals = remaining;
      }
      names.set(parts.join("."), name);
    }
  }
  return names;
}
