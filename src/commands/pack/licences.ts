import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { RUNTIME_FOLDER } from "../../contract/runtime-package.js";

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const LICENCE_FILE = /^(?:licen[cs]e|notice|copying|third.?party)/i;

export function licenceFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map(({ name }) => name);
}

/** The licences of the packages that a bundle's input files belong to. */
export function bundledLicences(root: string, inputs: string[]): string {
  const textsIn = (folder: string): string[] =>
    licenceFilesIn(folder).map((file) => readFileSync(join(folder, file), "utf8").trim());
  const libraries = inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []);
  const sections = [...new Set([RUNTIME_FOLDER, ...libraries])].map((path) => {
    const folder = resolve(root, path);
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    ) as Record<string, string | undefined>;
    return [`${name} ${version} (${license ?? "no licence stated"})`, ...textsIn(folder)];
  });
  const sandbox = `${RUNTIME_FOLDER}/sandbox`;
  if (inputs.some((input) => input.startsWith(sandbox)))
    sections.push(textsIn(join(root, sandbox)));
  const texts = new Set(sections.map((section) => section.join("\n\n")).sort());
  return `${["This server includes code of these packages.", ...texts].join("\n\n---\n\n")}\n`;
}
