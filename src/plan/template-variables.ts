import { createRequire } from "node:module";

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
  /** Each path that is read from the top-level context, with its line in the template. */
  variables: { path: string[]; line: number; isList?: boolean }[];
  faults: { message: string; line: number; fix?: string }[];
}

type Call = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

/** What a Handlebars template reads. Names inside `each` and `with` belong to the data, and are left out. */
export function readTemplate(template: string): TemplateUse {
  const use: TemplateUse = { variables: [], faults: [] };

  function readPath(node: hbs.AST.PathExpression, depth: number, locals: string[]): void {
    if (node.depth > depth && !node.data) {
      const message = `"${node.original}" looks above the top level`;
      use.faults.push({ message, line: node.loc.start.line, fix: "Remove a `../`." });
    }
    const parts = node.parts as string[];
    const isRoot = node.data && parts[0] === "root";
    const path = isRoot ? parts.slice(1) : parts;
    const isTopLevel =
      isRoot || (!node.data && node.depth >= depth && !locals.includes(path[0] ?? ""));
    if (isTopLevel && path.length > 0) use.variables.push({ path, line: node.loc.start.line });
  }

  function readCall(node: Call, depth: number, locals: string[]): void {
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
    } else if (!helper) read(node.path, depth, locals);
    const first = use.variables.length;
    for (const value of values) read(value, depth, locals);
    const subject = use.variables[first];
    if (name === "each" && subject) subject.isList = true;
    if (node.type !== "BlockStatement") return;

    const entersContext = name === "each" || name === "with" || !helper;
    const inner = [...locals, ...(node.program?.blockParams ?? [])];
    for (const statement of node.program?.body ?? [])
      read(statement, depth + Number(entersContext), inner);
    for (const statement of node.inverse?.body ?? []) read(statement, depth, locals);
  }

  function read(node: hbs.AST.Node, depth: number, locals: string[]): void {
    if (node.type === "PathExpression") readPath(node as hbs.AST.PathExpression, depth, locals);
    else if (/^(MustacheStatement|BlockStatement|SubExpression)$/.test(node.type))
      readCall(node as Call, depth, locals);
    else if (/^(Partial|Decorator)/.test(node.type))
      use.faults.push({
        message: "partials and decorators are not available",
        line: node.loc.start.line,
      });
  }

  try {
    // Loaded on need, since most manifests have no prompt.
    const handlebars = createRequire(import.meta.url)("handlebars") as typeof import("handlebars");
    for (const statement of handlebars.parse(template).body) read(statement, 0, []);
  } catch (error) {
    const { message } = error as Error;
    use.faults.push({
      message: `it is not valid Handlebars: ${message}`,
      line: Number(/line (\d+)/.exec(message)?.[1] ?? 1),
    });
  }
  return use;
}
