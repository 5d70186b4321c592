import { createRequire } from "node:module";

const HELPERS: readonly string[] = ["if", "unless", "each", "with", "lookup", "json", "eq"];

export interface TemplateUse {
  /** Each path that is read from the top-level context, with its line in the template. */
  variables: { path: string[]; line: number }[];
  faults: { message: string; line: number }[];
}

type Call = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

/** What a Handlebars template reads. Names inside `each` and `with` belong to the data, and are left out. */
export function readTemplate(template: string): TemplateUse {
  const use: TemplateUse = { variables: [], faults: [] };

  function readPath(node: hbs.AST.PathExpression, depth: number, locals: string[]): void {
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
    const isHelper =
      HELPERS.includes(name) && (values.length > 0 || node.type !== "MustacheStatement");
    if (!isHelper && values.length > 0) {
      use.faults.push({
        message: `"${name}" is not a helper. The helpers are ${HELPERS.join(", ")}`,
        line: node.loc.start.line,
      });
    } else if (!isHelper) read(node.path, depth, locals);
    for (const value of values) read(value, depth, locals);
    if (node.type !== "BlockStatement") return;

    const entersContext = name === "each" || name === "with" || !isHelper;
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
