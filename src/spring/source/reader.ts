import { basename, resolve } from "node:path";
import {
  type Diagnostic,
  fail,
  KilnError,
  type Report,
} from "../../compiler/diagnostics/diagnostic.js";
import { assembleSource } from "../../compiler/openapi/assemble.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import { GroupRequiredError } from "../../compiler/sources/reader.js";
import type { Reader } from "../../compiler/sources/reader.js";
import { type Application, findApplications } from "./application.js";
import { buildRoot, scanTree } from "./build/tree.js";
import { describeApplications } from "./document.js";
import { EffectTracer } from "./effects/tracer.js";
import {
  reportDecryptingAdvice,
  reportDocumentedPaths,
  reportMissingMappings,
  reportRouterFunctions,
} from "./gaps.js";
import { Classpath } from "./model/classpath.js";
import { loadParser } from "./parser.js";
import { findControllers } from "./spring-mvc/controllers.js";

/** Reads the Spring controllers under a folder, with no JVM and no build. */
export const reader: Reader = {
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
  const tree = scanTree(root, options.cwd, report);
  const shown = tree.display(path);
  const classpath = new Classpath(tree, await loadParser(tree.sourceFiles), report);

  const found = findApplications(
    findControllers(classpath),
    { folder: path, tree, classpath },
    report,
  );
  const applications = chooseApplications(found, shown, options);
  reportRouterFunctions(classpath, path, report);
  for (const application of applications) {
    reportMissingMappings(application, tree, report);
    reportDocumentedPaths(application, report);
    reportDecryptingAdvice(application, report);
  }
  const effects = new EffectTracer(tree, classpath);
  const { document, locate } = describeApplications(applications, basename(path), effects, report);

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
