import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../version.js";

const require = createRequire(import.meta.url);

export function templateText(name: string): string {
  const text = readFileSync(join(PACKAGE_ROOT, "templates", `${name}.hbs`), "utf8");
  return text.replaceAll("\r\n", "\n");
}

/** Fills `templates/<name>.hbs`. Values arrive ready for their place, so nothing is escaped here. */
export function render(name: string, values: object = {}): string {
  const text = templateText(name);
  if (!text.includes("{{")) return text;
  // Loaded on need, and as the build in one file, which takes a third of the time.
  const handlebars = require("handlebars/dist/handlebars.min.js") as typeof import("handlebars");
  return handlebars.compile(text, { strict: true, noEscape: true })(values);
}
