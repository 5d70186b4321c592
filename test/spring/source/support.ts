import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { ReadOptions, Source } from "../../../src/compiler/openapi/source.js";
import { readSpringSource } from "../../../src/spring/source/reader.js";
import { type JsonObject, pointerTo, valueAtPointer } from "../../../src/base/json.js";

export type Files = Record<string, string | Uint8Array>;

export const SETTINGS = "src/main/resources/application.yml";

/** Lays out Java files by their package and first class. The package is `app` unless one is given. */
export function java(sources: string[], module = "."): Files {
  return Object.fromEntries(
    sources.map((source) => {
      const packageName = /^\s*package ([\w.]+);/.exec(source)?.[1];
      const name = /(?:class|interface|enum|record) +(\w+)/.exec(source)?.[1];
      const path = `${module}/src/main/java/${(packageName ?? "app").replaceAll(".", "/")}/${name}.java`;
      return [path, packageName ? source : `package app; ${source}`];
    }),
  );
}

export function pomOn(boot: string): string {
  return `<project><parent><artifactId>spring-boot-starter-parent</artifactId><version>${boot}</version></parent></project>`;
}

export function writeTree(files: Files): string {
  const root = mkdtempSync(join(tmpdir(), "mcpkiln-java-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export class Reading {
  readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }

  get routes(): string[] {
    return Object.entries(this.source.document.paths)
      .flatMap(([path, item]) => Object.keys(item).map((verb) => `${verb.toUpperCase()} ${path}`))
      .sort();
  }

  get warnings(): Source["diagnostics"] {
    return this.source.diagnostics.filter(({ severity }) => severity === "warning");
  }

  at(route: string, ...keys: string[]): JsonObject {
    const [verb = "", path = ""] = route.split(" ");
    return valueAtPointer(
      this.source.document,
      pointerTo("/paths", path, verb.toLowerCase(), ...keys),
    ) as JsonObject;
  }

  parameters(route: string): Record<string, JsonObject> {
    const list = (this.at(route).parameters ?? []) as JsonObject[];
    return Object.fromEntries(list.map((parameter) => [parameter.name, parameter]));
  }

  schema(name: string): JsonObject {
    return valueAtPointer(this.source.document, `/components/schemas/${name}`) as JsonObject;
  }

  properties(name: string): Record<string, JsonObject> {
    return this.schema(name).properties as Record<string, JsonObject>;
  }

  /** The schema of a JSON request body, through its reference. */
  body(route: string): JsonObject {
    const { $ref } = this.at(route, "requestBody", "content", "application/json", "schema");
    return valueAtPointer(this.source.document, String($ref).slice(1)) as JsonObject;
  }
}

export async function readTree(
  files: Files,
  options: Partial<ReadOptions> & { folder?: string } = {},
): Promise<Reading> {
  return new Reading(
    await readSpringSource(options.folder ?? ".", { cwd: writeTree(files), ...options }),
  );
}

/** Reads one controller with these methods, beside other classes and settings. */
export function readApi(methods: string, classes: string[] = [], settings = ""): Promise<Reading> {
  return readTree({
    ...java([`@RestController class Api {\n${methods}\n}`, ...classes]),
    [SETTINGS]: settings,
    "pom.xml": pomOn("3.5.16"),
  });
}

/** Reads classes of which `Dto` is a validated request body. */
export function readDto(classes: string[], settings = ""): Promise<Reading> {
  return readApi(`@PostMapping("/x") void post(@Valid @RequestBody Dto dto) {}`, classes, settings);
}
