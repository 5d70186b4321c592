import type Library from "handlebars";
// @ts-expect-error Only the package root has types, but it needs Node to `require` template files.
import Untyped from "handlebars/dist/cjs/handlebars.js";
import { memoize } from "../../../base/lazy.js";

const Handlebars: typeof Library = Untyped;
const handlebars = Handlebars.create();
handlebars.registerHelper("json", (value: unknown) => JSON.stringify(value, null, 2));
handlebars.registerHelper("eq", (a: unknown, b: unknown) => a === b);

/** No argument can have this name. */
const PRINT = "$print";
handlebars.registerHelper(PRINT, print);

/** Left to itself, Handlebars prints an object as `[object Object]`, and adds up `{{a}}{{b}}` if both are numbers. */
function print(value: unknown): string {
  if (value == null || typeof value === "string") return value ?? "";
  const isFlatList = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return isFlatList ? value.join(",") : JSON.stringify(value);
}

/** Turns each `{{x}}` into `{{$print x}}`. */
function printing(program: hbs.AST.Program): hbs.AST.Program {
  const visitor = new Handlebars.Visitor();
  visitor.MustacheStatement = (node) => {
    const value = node.params.length > 0 ? { ...node, type: "SubExpression" } : node.path;
    const path = { type: "PathExpression", original: PRINT, parts: [PRINT], depth: 0 };
    Object.assign(node, { path, params: [value], hash: undefined });
  };
  visitor.accept(program);
  return program;
}

const compiled = memoize(({ template }: { template: string }) =>
  handlebars.compile(printing(Handlebars.parseWithoutProcessing(template)), {
    noEscape: true,
    // Any other name is an argument, even `log`.
    knownHelpersOnly: true,
    knownHelpers: { [PRINT]: true, json: true, eq: true, log: false },
  }),
);

/** Renders in one pass, so that braces in a value stay text. An absent value renders as nothing. */
export function renderMessage(
  message: { template: string },
  values: Record<string, unknown>,
): string {
  return compiled(message)(values);
}
