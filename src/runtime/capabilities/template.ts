import Handlebars from "handlebars";
import { memoize } from "../lazy.js";

const handlebars = Handlebars.create();
handlebars.registerHelper("json", (value: unknown) => JSON.stringify(value, null, 2));
handlebars.registerHelper("eq", (a: unknown, b: unknown) => a === b);

const compiled = memoize(({ template }: { template: string }) =>
  handlebars.compile(template, {
    noEscape: true,
    // Any other name is an argument, even `log`.
    knownHelpersOnly: true,
    knownHelpers: { json: true, eq: true, log: false },
  }),
);

/** Renders in one pass, so that braces in a value stay text. An absent value renders as nothing. */
export function render(message: { template: string }, values: Record<string, unknown>): string {
  return compiled(message)(values);
}
