import { basename, resolve } from "node:path";
import { isInside } from "../../base/inside.js";
import {
  type Diagnostic,
  fail,
  KilnError,
  type Report,
} from "../../compiler/diagnostics/diagnostic.js";
import { assembleSource } from "../../compiler/openapi/assemble.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import { GroupRequiredError, type Reader } from "../../compiler/sources/reader.js";
import { type Application, classesOf, findApplications } from "./application.js";
import { buildRoot, scanTree } from "./build/tree.js";
import { describeApplications } from "./document.js";
import { bodiesOf, Classpath, locationOf } from "./model/classpath.js";
import { evaluate } from "./model/constants.js";
import { loadParser } from "./parser.js";
import { findControllers, missingSupertypes } from "./spring-mvc/controllers.js";

/** Reads the Spring controllers under a folder, with no JVM and no build. */
export const sourceReader: Reader = {
  async read(folder, options) {
    const described = await readSpringSource(folder, options);
    const parsed = {
      value: described.document,
      diagnostics: described.diagnostics,
      locate: (pointer: string) => described.locate(pointer),
    };
    const repaired = await assembleSource(parsed, { kind: "java", location: folder }, options);
    return { ...described, ...repaired, files: described.files };
  },
};

/** The document as the source describes it, before the repairs that every spec gets. */
export async function readSpringSource(folder: string, options: ReadOptions): Promise<Source> {
  const diagnostics: Diagnostic[] = [];
  const report = withoutRepeats(diagnostics);
  const path = resolve(options.cwd, folder);
  const root = buildRoot(path);
  const tree = scanTree(root, options, report);
  const shown = tree.display(path);
  const classpath = new Classpath(tree, await loadParser(tree.sourceFiles), report);

  const found = findApplications(findControllers(classpath), path, classpath);
  const applications = chooseApplications(found, shown, options);
  reportRouterFunctions(classpath, path);
  for (const application of applications) {
    reportMissingMappings(application);
    reportDocumentedPaths(application);
    reportDecryptingAdvice(application);
  }

  const { document, locate } = describeApplications(applications, basename(path), classpath);

  if (Object.keys(document.paths).length === 0) {
    const nothing: Diagnostic = {
      severity: "error",
      code: "java-no-endpoints",
      message: "No Spring endpoints were found in this folder.",
      fix: "Point at the Java or Kotlin source of a service with @RestController classes, at its OpenAPI spec, or at the running service.",
      location: { file: shown },
    };
    throw new KilnError([...diagnostics, nothing]);
  }
  return {
    kind: "java",
    document,
    files: [root],
    dialectEvidence: { spring: "it was read from Spring controllers" },
    diagnostics,
    locate: (pointer) => ({ ...(locate(pointer) ?? { file: shown }), pointer }),
  };
}

/** Reports a diagnostic once, since a missing class is found again at each of its uses. */
function withoutRepeats(diagnostics: Diagnostic[]): Report {
  const seen = new Set<string>();
  return (diagnostic) => {
    const { code, message, location } = diagnostic;
    const key =
      code === "java-unresolved-type" || code === "java-date-format"
        ? message
        : `${message} ${location?.file}:${location?.line}`;
    if (!seen.has(key)) diagnostics.push(diagnostic);
    seen.add(key);
  };
}

function chooseApplications(
  applications: Application[],
  folder: string,
  { group, allGroups }: ReadOptions,
): Application[] {
  const names = applications.map(({ name }) => name);
  if (group === undefined || applications.length === 0) {
    if (applications.length > 1 && !allGroups) throw new GroupRequiredError(folder, names);
    return applications;
  }
  // `admin` is enough for `mall-admin`, and the name it registers under will do too.
  const matches = [
    (application: Application) => application.name === group,
    (application: Application) => application.settings.get("spring.application.name") === group,
    (application: Application) => application.name.endsWith(`-${group}`),
  ]
    .map((test) => applications.filter(test))
    .find((chosen) => chosen.length === 1);
  return (
    matches ??
    fail({
      code: "unknown-group",
      message: `This source has no application named "${group}".`,
      fix: `Choose one of: ${names.join(", ")}.`,
      location: { file: folder },
    })
  );
}

// What the source shows to exist, but that cannot be read from it.

function reportMissingMappings({ controllers, modules, classpath }: Application): void {
  const { tree } = classpath;
  const spec = modules
    .flatMap(({ specFiles }) => specFiles)
    .find((file) => /^\W*(?:openapi|swagger)\W*:/m.test(tree.read(file)));
  for (const controller of controllers) {
    const missing = missingSupertypes(controller).map(({ name }) => name);
    if (missing.length === 0) continue;
    classpath.warn({
      code: "java-generated-interface",
      message: `${controller.name} takes its mappings from ${missing.join(", ")}, which is generated at build time or comes from a jar. Those endpoints are missing.`,
      fix: spec
        ? `Use the spec that it is generated from: --from ${tree.display(spec)}`
        : "Use the OpenAPI spec that it is generated from, or the running service.",
      location: locationOf(controller),
    });
  }
}

function reportRouterFunctions(classpath: Classpath, folder: string): void {
  for (const type of classpath.classesMentioning(/\bRouterFunction<|\b(?:coR|r)outer\s*\{/)) {
    const method = type.methods.find(
      ({ returns, result }) =>
        returns.name === "RouterFunction" ||
        (result?.kind === "call" && /^(?:coR|r)outer$/.test(result.name)),
    );
    if (!method || !isInside(folder, type.unit.file.path)) continue;
    classpath.warn({
      code: "java-router-function",
      message: `${type.name}.${method.name} builds routes in code. Those endpoints are missing.`,
      fix: "Read the running service's spec instead, with --from http://host:port.",
      location: locationOf(type, method.line),
    });
  }
}

/** Such advice takes another body than the handler's signature shows. */
function reportDecryptingAdvice(application: Application): void {
  for (const type of classesOf(application, /\bRequestBodyAdvice/)) {
    const isAdvice = type.supertypes.some(({ name }) =>
      /RequestBodyAdvice(?:Adapter)?$/.test(name),
    );
    if (!isAdvice || !/decrypt|\bCipher\b|解密/i.test(type.unit.file.text)) continue;
    application.classpath.warn({
      code: "java-decrypting-advice",
      message: `${type.name} decrypts request bodies. The tools send plain JSON, which fails or binds nothing wherever that advice applies.`,
      fix: "Encrypt the body in a beforeRequest hook in src/server.ts, or skip those operations.",
      location: locationOf(type),
    });
  }
}

/** What a filter or the actuator serves has no controller, so teams add it to their spec by hand. */
function reportDocumentedPaths(application: Application): void {
  for (const type of classesOf(application, /\bPathItem\(/)) {
    const calls = bodiesOf(type).flatMap(({ everyCall }) => everyCall);
    for (const { name, args, line } of calls) {
      const path =
        /^(?:path|addPathItem)$/.test(name) && args[0] && args[1] && evaluate(args[0], type);
      if (typeof path !== "string") continue;
      application.classpath.warn({
        code: "java-documented-path",
        message: `${type.name} adds ${path} to the service's spec in code. Unless a controller maps it, it is missing.`,
        fix: "Read the running service's spec instead, with --from http://host:port.",
        location: locationOf(type, line),
      });
    }
  }
}
