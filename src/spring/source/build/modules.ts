import { basename } from "node:path";

/** A Maven module or a Gradle project. */
export interface Module {
  folder: string;
  /** The folder's name, then the artifact's where there is one. */
  names: string[];
  /** The names of the modules and libraries that it runs with. */
  dependencies: string[];
  /** The Maven parent, whose dependencies and properties it inherits. */
  parent?: string;
  /** Maven properties, which `@name@` in a settings file stands for. */
  properties: Map<string, string>;
  isWar: boolean;
  /** Spring Boot's version as the build file writes it, which may be a `${property}`. */
  bootVersion?: string;
  /** The folders that Maven copies to the classpath, as written: `src/main/resources/${env}`. */
  resourceFolders: string[];
  /** Paths of `application*` and `bootstrap*` files, and of OpenAPI specs. */
  settingsFiles: string[];
  specFiles: string[];
}

export function createModule(folder: string, build: { pom?: string; gradle?: string }): Module {
  const module: Module = {
    folder,
    names: [basename(folder)],
    dependencies: [],
    properties: new Map(),
    isWar: false,
    resourceFolders: [],
    settingsFiles: [],
    specFiles: [],
  };
  if (build.pom) readPom(build.pom, module);
  if (build.gradle) readGradle(build.gradle, module);
  return module;
}

/** The module, then all those of the tree that it depends on, nearest first. */
export function withDependencies(module: Module, modules: readonly Module[]): Module[] {
  const found = new Set([module]);
  for (const { dependencies, parent } of found) {
    for (const name of parent ? [...dependencies, parent] : dependencies) {
      const match =
        modules.find((other) => other.names.at(-1) === name) ??
        modules.find((other) => other.names.some((own) => looseName(own) === looseName(name)));
      if (match) found.add(match);
    }
  }
  return [...found];
}

/** Gradle's accessor `projects.orderApi` means the project `order-api`. */
function looseName(name: string): string {
  return name.replace(/[-_]/g, "").toLowerCase();
}

function elements(xml: string, tag: string): string[] {
  const matches = xml.matchAll(new RegExp(`<${tag}>([\\s\\S]*?)</${tag}>`, "g"));
  return [...matches].map((match) => (match[1] ?? "").trim());
}

function without(xml: string, tags: string): string {
  return xml.replace(new RegExp(`<(${tags})>[\\s\\S]*?</\\1>`, "g"), "");
}

function readPom(text: string, module: Module): void {
  const whole = text.replace(/<!--[\s\S]*?-->/g, "");
  const pom = without(whole, "dependencyManagement|build|reporting|exclusions");
  const own = without(pom, "parent|dependencies|profiles");
  module.names.push(...elements(own, "artifactId").slice(0, 1));
  module.parent = elements(elements(pom, "parent").join(""), "artifactId")[0];
  module.bootVersion = [...elements(whole, "parent"), ...elements(whole, "dependency")]
    .filter((part) => /<artifactId>\s*spring-boot-(?:starter-parent|dependencies)\s*</.test(part))
    .flatMap((part) => elements(part, "version"))[0];
  module.isWar = elements(own, "packaging")[0] === "war";
  module.dependencies = elements(pom, "dependency")
    .filter((dependency) => elements(dependency, "scope")[0] !== "test")
    .flatMap((dependency) => elements(dependency, "artifactId"));

  const active = elements(whole, "profile").filter(
    (profile) => elements(profile, "activeByDefault")[0] === "true",
  );
  module.resourceFolders = [without(whole, "profiles"), ...active]
    .flatMap((part) => elements(without(part, "plugins"), "resource"))
    .flatMap((resource) => elements(resource, "directory"));
  const properties = [own, ...active]
    .flatMap((part) => elements(without(part, "build"), "properties"))
    .join("");
  for (const [, name = "", value = ""] of properties.matchAll(/<([\w.-]+)>([^<]*)<\/\1>/g)) {
    module.properties.set(name, value.trim());
  }
}

/** Gradle names the version beside the plugin, or in a variable, a property or the version catalog. */
export function bootVersionInGradle(text: string): string | undefined {
  return (
    /org\.springframework\.boot(?:\W+version\W+|:spring-boot-(?:gradle-plugin|dependencies):)(\d[\w.]*)/.exec(
      text,
    ) ??
    /(?:^|[\s"'.])spring[-_.]?boot(?:[-_.]?version)?["'\]]*\s*[=,]\s*["']?(\d[\w.]*)/im.exec(text)
  )?.[1];
}

function readGradle(text: string, module: Module): void {
  module.bootVersion ??= bootVersionInGradle(text);
  for (const line of text.split("\n")) {
    if (/^\s*(?:\/\/|test)/.test(line)) continue;
    if (/(?:\bid|plugin:)\W+war\b|^\s*war\s*$/.test(line)) module.isWar = true;
    const uses = line.matchAll(
      /\bproject\s*\(\s*(?:path\s*[:=]\s*)?["']([^"']+)["'][^)]*\)|\bprojects\.([\w.]+)/g,
    );
    for (const [, path, accessor = ""] of uses) {
      module.dependencies.push((path ? path.split(":") : accessor.split(".")).at(-1) ?? "");
    }
  }
}
