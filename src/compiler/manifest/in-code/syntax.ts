import {
  type Argument,
  type CallExpression,
  type ObjectExpression,
  parseSync,
  Visitor,
} from "oxc-parser";
import type { ManifestField, ManifestFields } from "../fields.js";
import type { Location } from "../../diagnostics/diagnostic.js";
import type { ToolEntry } from "../manifest.js";

type Node = Argument | null | undefined;

const KINDS = new Map<string, CodeDefinition["kind"]>([
  ["defineTool", "tool"],
  ["defineResource", "resource"],
  ["definePrompt", "prompt"],
]);
const PLAIN_KEYS = [
  "name",
  "uri",
  "title",
  "description",
  "readOnly",
  "destructive",
  "confirm",
  "pinned",
  "scopes",
  "reveal",
  "timeoutMs",
];
const FORMATS = /^(?:email|uuid|guid|url|date|datetime|time)$/;

/** The definitions in one module. It follows constants of that module, and nothing that is imported. */
export function definitionsIn(file: string, text: string): CodeDefinition[] {
  const reader = new Reader();
  const found: [CodeDefinition["kind"], Node, start: number][] = [];
  new Visitor({
    VariableDeclarator: ({ id, init }) =>
      id.type === "Identifier" && reader.constants.set(id.name, init),
    CallExpression({ callee, arguments: [given], start }) {
      const kind = callee.type === "Identifier" && KINDS.get(callee.name);
      if (kind) found.push([kind, given, start]);
    },
    // `tools` takes plain objects too.
    Property({ key, value }) {
      if (key.type !== "Identifier" || key.name !== "tools" || value.type !== "ArrayExpression")
        return;
      for (const each of value.elements)
        if (each?.type === "ObjectExpression" && reader.members(each).has("handler"))
          found.push(["tool", each, each.start]);
    },
  }).visit(parseSync(file, text).program);
  return found.map(([kind, node, start]) => ({
    kind,
    location: { file, line: text.slice(0, start).split("\n").length },
    ...reader.definition(node),
  }));
}

class Reader {
  readonly constants = new Map<string, Node>();

  definition(given: Node): Omit<CodeDefinition, "kind" | "location"> {
    const node = this.#resolved(given);
    if (node?.type !== "ObjectExpression") return { entry: {}, unread: ["definition"] };
    const members = this.members(node);
    const read = new Map<string, unknown>(
      PLAIN_KEYS.filter((key) => members.has(key)).map((key) => [
        key,
        this.#value(members.get(key)),
      ]),
    );
    if (members.has("input")) read.set("input", this.#fields(members.get("input")));
    const uses = this.#resolved(members.get("uses"));
    if (uses)
      read.set("uses", uses.type === "CallExpression" ? this.#values(uses.arguments) : undefined);
    const unread = [...read.keys()].filter((key) => read.get(key) === undefined);
    if (node.properties.some(({ type }) => type === "SpreadElement")) unread.push("spread keys");
    const { name, uri, ...entry } = Object.fromEntries(read);
    return { name: name as string | undefined, uri: uri as string | undefined, entry, unread };
  }

  members({ properties }: ObjectExpression): Map<string, Node> {
    return new Map(
      properties.flatMap((each): [string, Node][] => {
        if (each.type !== "Property" || each.computed) return [];
        const { key, value } = each;
        return [[key.type === "Identifier" ? key.name : String(this.#value(key as Node)), value]];
      }),
    );
  }

  #resolved(node: Node, depth = 0): Node {
    if (node?.type === "TSAsExpression" || node?.type === "TSSatisfiesExpression")
      return this.#resolved(node.expression, depth);
    const isConstant = node?.type === "Identifier" && this.constants.has(node.name) && depth < 10;
    return isConstant ? this.#resolved(this.constants.get(node.name), depth + 1) : node;
  }

  #value(given: Node): unknown {
    const node = this.#resolved(given);
    if (node?.type === "Literal") return node.value;
    if (node?.type === "TemplateLiteral" && node.expressions.length === 0)
      return node.quasis[0]?.value.cooked;
    if (node?.type === "ArrayExpression") return this.#values(node.elements);
    if (node?.type !== "BinaryExpression" || node.operator !== "+") return undefined;
    return this.#values([node.left, node.right])?.join("");
  }

  #values(nodes: Node[]): unknown[] | undefined {
    const values = nodes.map((each) => this.#value(each));
    return values.includes(undefined) ? undefined : values;
  }

  /** The calls of `z.string().min(1)`, first to last. Undefined unless the chain starts at Zod. */
  #chain(given: Node, depth = 0): [name: string, CallExpression][] | undefined {
    const node = this.#resolved(given);
    if (node?.type === "Identifier") return /^z(?:od|\d)?$/.test(node.name) ? [] : undefined;
    if (depth > 50) return undefined;
    if (node?.type === "MemberExpression") return this.#chain(node.object, depth + 1);
    if (node?.type !== "CallExpression" || node.callee.type !== "MemberExpression")
      return undefined;
    const { object, property } = node.callee;
    const before = this.#chain(object, depth + 1);
    return before && property.type === "Identifier"
      ? [...before, [property.name, node]]
      : undefined;
  }

  #fields(given: Node): ManifestFields | undefined {
    const [first, ...rest] = this.#chain(given) ?? [];
    const shape =
      first && /object$/i.test(first[0]) ? this.#resolved(first[1].arguments[0]) : undefined;
    const changesShape = rest.some(([name]) => /^(?:extend|merge|pick|omit|and|or)$/.test(name));
    if (shape?.type !== "ObjectExpression" || changesShape) return undefined;
    if (shape.properties.some(({ type }) => type === "SpreadElement")) return undefined;
    const fields = Array.from(
      this.members(shape),
      ([name, node]) => [name, this.#field(node)] as const,
    );
    return fields.every(([, field]) => field)
      ? (Object.fromEntries(fields) as ManifestFields)
      : undefined;
  }

  /** What lint looks at: the type, the description, and whether the values are limited. */
  #field(given: Node): ManifestField | undefined {
    const chain = this.#chain(given);
    const field: ManifestField = {};
    for (const [name, { arguments: args }] of chain ?? []) {
      const first = this.#resolved(args[0]);
      const value = this.#value(first);
      if (/^(?:string|number|boolean|array|object)$/.test(name))
        field.type = name as ManifestField["type"];
      else if (name === "int") field.type = "integer";
      else if (name === "enum" && Array.isArray(value)) field.enum = value;
      else if (name === "regex") field.pattern = value instanceof RegExp ? value.source : ".";
      else if (FORMATS.test(name)) Object.assign(field, { type: "string", format: name });
      else if (/^(?:optional|nullish|default)$/.test(name)) field.optional = true;
      else if (name === "describe")
        field.description = typeof value === "string" ? value : "Computed.";
      else if (name === "meta" && first?.type === "ObjectExpression")
        field.description = this.#value(this.members(first).get("description")) as
          | string
          | undefined;
    }
    return chain && field;
  }
}

/** A tool, resource or prompt that the project defines in code, as far as its text shows. */
export interface CodeDefinition {
  kind: "tool" | "resource" | "prompt";
  /** Absent when it is computed. */
  name?: string;
  uri?: string;
  location: Location;
  /** What the same definition would be in the manifest. */
  entry: ToolEntry;
  /** Its keys whose values only running the code would show. */
  unread: string[];
}
