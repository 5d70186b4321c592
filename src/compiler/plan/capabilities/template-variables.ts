import { createRequire } from "node:module";
import { EACH_ITEM } from "../reply.js";

/** How each helper is written. Any other shape would fail only when the prompt is asked for. */
const HELPERS = new Map([
  ["if", { block: true, values: 1, usage: "{{#if x}}...{{/if}}" }],
  ["unless", { block: true, values: 1, usage: "{{#unless x}}...{{/unless}}" }],
  ["each", { block: true, values: 1, usage: "{{#each list}}...{{/each}}" }],
  ["with", { block: true, values: 1, usage: "{{#with x}}...{{/with}}" }],
  ["lookup", { block: false, values: 2, usage: "{{lookup x key}}" }],
  ["json", { block: false, values: 1, usage: "{{json x}}" }],
  ["eq", { block: false, values: 2, usage: '{{#if (eq x "y")}}...{{/if}}' }],
]);

export interface TemplateUse {
  /** Each value that is read: its path from the top level, and how and where the template names it. */
  variables: { path: string[]; written: string; line: number; isList?: boolean }[];
  faults: { message: string; line: number; fix?: string }[];
}

type Call = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

/** What names mean at one place in a template. A path is undefined where it cannot be told. */
interface Scope {
  /** The path of the value that each enclosing block has entered, outermost first. */
  contexts: (string[] | undefined)[];
  /** What `as |row|` has named. */
  locals: ReadonlyMap<string, string[] | undefined>;
}

const TOP_LEVEL: Scope = { contexts: [[]], locals: new Map() };

function pathOf(node: hbs.AST.Node | undefined, { contexts, locals }: Scope): string[] | undefined {
  if (node?.type !== "PathExpression") return undefined;
  const { parts, data, depth, original } = node as hbs.AST.PathExpression;
  const [first = "", ...rest] = parts as string[];
  if (data) return first === "root" ? rest : undefined;
  const isLocal = locals.has(first) && !/^(\.|this\b)/.test(original);
  return isLocal
    ? locals.get(first)?.concat(rest)
    : contexts.at(-1 - depth)?.concat(parts as string[]);
}

/** The scope inside a block. `if` and `unless` enter nothing. */
function scopeWithin(block: hbs.AST.BlockStatement, name: string, outer: Scope): Scope {
  if (name === "if" || name === "unless") return outer;
  const subject = pathOf(block.params[0], outer);
  const entered = name === "each" ? subject?.concat(EACH_ITEM) : subject;
  const named = (block.program?.blockParams ?? []).map(
    (local, index) => [local, index === 0 ? entered : undefined] as const,
  );
  return { contexts: [...outer.contexts, entered], locals: new Map([...outer.locals, ...named]) };
}

/** What a Handlebars template reads, inside `each` and `with` too. */
export function readTemplate(template: string): TemplateUse {
  const use: TemplateUse = { variables: [], faults: [] };

  function readPath(node: hbs.AST.PathExpression, scope: Scope): void {
    const { line } = node.loc.start;
    if (node.depth >= scope.contexts.length && !node.data) {
      const message = `"${node.original}" looks above the top level`;
      use.faults.push({ message, line, fix: "Remove a `../`." });
    }
    const path = pathOf(node, scope);
    if (path?.length && node.parts.length > 0)
      use.variables.push({ path, written: node.original, line });
  }

  function readCall(node: Call, scope: Scope): void {
    const name = "original" in node.path ? String(node.path.original) : "";
    const values = [...node.params, ...(node.hash?.pairs ?? []).map(({ value }) => value)];
    const isBlock = node.type === "BlockStatement";
    const helper =
      values.length > 0 || node.type !== "MustacheStatement" ? HELPERS.get(name) : undefined;
    const { line } = node.loc.start;
    if (helper && (helper.block !== isBlock || helper.values !== node.params.length)) {
      use.faults.push({
        message: `"${name}" is misused`,
        line,
        fix: `Write it like ${helper.usage}.`,
      });
    } else if (!helper && values.length > 0) {
      const message = `"${name}" is not a helper. The helpers are ${[...HELPERS.keys()].join(", ")}`;
      use.faults.push({ message, line });
    } else if (!helper) read(node.path, scope);
    const first = use.variables.length;
    for (const value of values) read(value, scope);
    const subject = use.variables[first];
    if (name === "each" && subject) subject.isList = true;
    if (node.type !== "BlockStatement") return;

    const inner = scopeWithin(node, name, scope);
    for (const statement of node.program?.body ?? []) read(statement, inner);
    for (const statement of node.inverse?.body ?? []) read(statement, scope);
  }

  function read(node: hbs.AST.Node, scope: Scope): void {
    if (node.type === "PathExpression") readPath(node as hbs.AST.PathExpression, scope);
    else if (/^(MustacheStatement|BlockStatement|SubExpression)$/.test(node.type))
      readCall(node as Call, scope);
    else if (/^(Partial|Decorator)/.test(node.type))
      use.faults.push({
        message: "partials and decorators are not available",
        line: node.loc.start.line,
      });
  }

  try {
    // Loaded on need, since most manifests have no prompt.
    const handlebars = createRequire(import.meta.url)("handlebars") as typeof import("handlebars");
    for (const statement of handlebars.parse(template).body) read(statement, TOP_LEVEL);
  } catch (error) {
    const { message } = error as Error;
    use.faults.push({
      message: `it is not valid Handlebars: ${message}`,
      line: Number(/line (\d+)/.exec(message)?.[1] ?? 1),
    });
  }
  return use;
}
