import { basename, relative, sep } from "node:path";
import { FAILSAFE_SCHEMA, loadAll, YAMLException } from "js-yaml";
import type { Report } from "../../../compiler/diagnostics/diagnostic.js";
import { unquote } from "../java/text.js";
import type { Module } from "./modules.js";
import type { SourceTree } from "./tree.js";

type Properties = Map<string, string>;

/** Where Boot looks, weakest first. */
const LOCATIONS = [
  "src/main/resources/",
  "src/main/resources/config/",
  "resources/",
  "",
  "config/",
];
export const CONTEXT_PATH = [
  "server.servlet.context-path",
  "server.context-path",
  "spring.webflux.base-path",
];
const MAX_PLACEHOLDER_DEPTH = 10;

/** An application's properties under its active profiles. */
export class SpringSettings {
  readonly #values: Properties;

  constructor(values: Properties) {
    this.#values = values;
  }

  /** The first of these properties that is set, with its placeholders filled as far as they can be. */
  get(...keys: string[]): string | undefined {
    const value = keys.map((key) => this.#values.get(canonical(key))).find(Boolean);
    return value && this.fill(value);
  }

  /** Replaces `${name}` and `${name:default}`. One that has no value stays as it is. */
  fill(text: string): string {
    let filled = text;
    for (let depth = 0; depth < MAX_PLACEHOLDER_DEPTH && hasPlaceholder(filled); depth++) {
      filled = filled.replace(
        /\$\{([^{}:]+)(?::((?:[^{}]|\{[^{}]*\}|\{[^{}]*\{[^{}]*\}\})*))?\}/g,
        (whole, key: string, fallback?: string) =>
          this.#values.get(canonical(key)) ?? fallback ?? whole,
      );
    }
    return filled;
  }
}

export function hasPlaceholder(text: string): boolean {
  return /[$#]\{/.test(text);
}

/** Boot takes `context-path`, `contextPath` and `context_path` for one name. */
function canonical(key: string): string {
  return key.replace(/[-_]/g, "").toLowerCase();
}

/** `modules` is the application's classpath, in order. */
export function loadSettings(modules: Module[], tree: SourceTree, report: Report): SpringSettings {
  const locations = [...new Set([...LOCATIONS, ...resourceFolders(modules)])];
  const documentsOf = (suffix: string): Properties[] =>
    ["bootstrap", "application"].flatMap((stem) =>
      locations.flatMap((location) =>
        ["yaml", "yml", "properties"].flatMap((extension) => {
          const path = findFile(modules, `${location}${stem}${suffix}.${extension}`);
          return path ? readDocuments(path, modules, tree, report) : [];
        }),
      ),
    );

  const base = documentsOf("");
  const profiles = activeProfiles(merge(base.filter((document) => !profileCondition(document))));
  const all = [...base, ...profiles.flatMap((profile) => documentsOf(`-${profile}`))];
  const settings = merge(all.filter((document) => applies(profileCondition(document), profiles)));
  if (settings.get(...CONTEXT_PATH) === undefined) reportOtherContextPath(modules, tree, report);
  return settings;
}

/** A base URL that lacks its context path fails every call, so one in a file that is not read is worth a word. */
function reportOtherContextPath(modules: Module[], tree: SourceTree, report: Report): void {
  for (const path of modules[0]?.settingsFiles ?? []) {
    const value = merge(readDocuments(path, modules, tree, () => {})).get(...CONTEXT_PATH);
    if (value === undefined || value === "/") continue;
    report({
      severity: "warning",
      code: "java-settings",
      message: `This sets the context path ${value}, but not for a profile that the source shows to be active, so the base URL lacks it.`,
      fix: "If it applies where the service runs, end --base-url or api.baseUrl with it.",
      location: { file: tree.display(path) },
    });
    return;
  }
}

/** Many builds keep a folder of settings for each environment, and a Maven profile picks one. */
function resourceFolders(modules: Module[]): string[] {
  return modules
    .flatMap((module) => module.resourceFolders)
    .map((folder) =>
      folder
        .replace(/^\$\{(?:project\.)?basedir\}\//, "")
        .replace(/\$\{([\w.-]+)\}/g, (whole, name: string) => mavenProperty(modules, name) ?? whole)
        .replace(/\/*$/, "/"),
    );
}

function mavenProperty(modules: Module[], name: string): string | undefined {
  return modules.find(({ properties }) => properties.has(name))?.properties.get(name);
}

function findFile(modules: Module[], wanted: string): string | undefined {
  for (const { folder, settingsFiles } of modules) {
    const path = settingsFiles.find(
      (file) => relative(folder, file).replaceAll(sep, "/") === wanted,
    );
    if (path) return path;
  }
  return undefined;
}

function merge(documents: Properties[]): SpringSettings {
  return new SpringSettings(new Map(documents.flatMap((document) => [...document])));
}

function activeProfiles(settings: SpringSettings): string[] {
  const list = (...keys: string[]): string[] => settings.get(...keys)?.match(/[^,\s]+/g) ?? [];
  const active = list("spring.profiles.active", "spring.profiles.default");
  return [
    ...list("spring.profiles.include"),
    ...(active.length > 0 ? active : ["default"]),
  ].flatMap((profile) => [profile, ...list(`spring.profiles.group.${profile}`)]);
}

function profileCondition(document: Properties): string | undefined {
  return document.get("spring.config.activate.onprofile") ?? document.get("spring.profiles");
}

function applies(condition: string | undefined, profiles: string[]): boolean {
  const holds = (term: string): boolean =>
    profiles.includes(term.replace(/[!()\s]/g, "")) !== term.includes("!");
  return !condition || condition.split(/[,|]/).some((option) => option.split("&").every(holds));
}

function readDocuments(
  path: string,
  modules: Module[],
  tree: SourceTree,
  report: Report,
): Properties[] {
  // Maven fills `@name@` at build time. Left as it is, it is not even YAML.
  const text = tree
    .read(path)
    // Gradle's `expand` takes the backslash off a placeholder that is meant for Spring.
    .replaceAll("\\${", "${")
    .replace(/@([\w.-]+)@/g, (_, name: string) => mavenProperty(modules, name) ?? `\${${name}}`);
  if (path.endsWith(".properties")) return text.split(/^[#!]---\s*$/m).map(parseProperties);
  try {
    // Every value is wanted as text, whatever its tag.
    const documents = loadAll(text.replace(/(?<=[:-] )!!\w+ /g, ""), null, {
      schema: FAILSAFE_SCHEMA,
      json: true,
    });
    return documents.map((document) => new Map(flatten(document, "")));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    report({
      severity: "warning",
      code: "java-settings",
      // The exception's own message quotes the file, which may hold passwords.
      message: `${basename(path)} is not valid YAML (${error.reason}), so a context path or date format in it is missed.`,
      fix: "Correct the file, or set api.baseUrl and api.dates in mcp.yaml.",
      location: { file: tree.display(path), line: error.mark.line + 1 },
    });
    return [];
  }
}

function flatten(value: unknown, key: string): [string, string][] {
  if (typeof value === "string") return [[canonical(key), value]];
  if (Array.isArray(value))
    return [[canonical(key), value.filter((item) => typeof item === "string").join(",")]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, child]) => {
    // Without a schema that knows merge keys, `<<` arrives as an ordinary one.
    if (name === "<<") return flatten(child, key);
    return flatten(child, key ? `${key}.${name}` : name);
  });
}

function parseProperties(text: string): Properties {
  const lines = text
    .replace(/\\\r?\n\s*/g, "")
    .matchAll(/^[ \t]*([^#!\s=:][^\s=:]*)[ \t]*[=:]?[ \t]*(.*)$/gm);
  return new Map(
    [...lines].map(([, key = "", value = ""]) => [canonical(key), unquote(`"${value.trim()}"`)]),
  );
}
