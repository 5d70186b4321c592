import { basename, resolve } from "node:path";
import { type Diagnostic, fail, KilnError, type Report } from "../../diagnostics/diagnostic.js";
import { GroupRequiredError } from "../../source/groups.js";
import type { ReadOptions, Source } from "../../source/source.js";
import { type Application, findApplications } from "./application.js";
import { buildRoot, isInside, scanTree, type SourceTree } from "./build/tree.js";
import { describeApplications } from "./document.js";
import { loadParser } from "./syntax/parser.js";
import { Classpath, locationOf } from "./types/classpath.js";
import { findControllers, missingSupertypes } from "./web/controllers.js";

/** Reads the Spring controllers under a folder into one OpenAPI 3.1 document, with no JVM and no build. */
export async function readSpringSource(folder: string, options: ReadOptions): Promise<Source> {
  const diagnostics: Diagnostic[] = [];
  const report = withoutRepeats(diagnostics);
  const path = resolve(options.cwd, folder);
  const root = buildRoot(path);
  const tree = scanTree(root, options.cwd, report);
  const shown = tree.display(path);
  const classpath = new Classpath(tree, await loadParser(), report);

  const found = findApplications(
    findControllers(classpath),
    { folder: path, tree, classpath },
    report,
  );
  const applications = chooseApplications(found, shown, options);
  reportKotlin(tree, path, report);
  for (const application of applications) reportMissingMappings(application, tree, report);
  const { document, locate } = describeApplications(applications, basename(path), report);

  if (Object.keys(document.paths).length === 0) {
    const nothing: Diagnostic = {
      severity: "error",
      code: "java-no-endpoints",
      message: `No Spring endpoints were found in this folder.`,
      fix: "Point at the Java source of a service with @RestController classes, at its OpenAPI spec, or at the running service.",
      location: { file: shown },
    };
    throw new KilnError([...diagnostics, nothing]);
  }
  return {
    kind: "java",
    document,
    files: [root],
    springEvidence: "it was read from Spring controllers",
    diagnostics,
    locate: (pointer) => ({ ...(locate(pointer) ?? { file: shown }), pointer }),
  };
}

/** One missing class is met at each of its uses, and is worth one warning. */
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

function reportKotlin(tree: SourceTree, folder: string, report: Report): void {
  const files = tree.kotlinFiles.filter((file) => isInside(file, folder));
  const controllers = files.filter((file) => /@(?:Rest)?Controller\b/.test(tree.read(file)));
  const others = files.filter((file) => !controllers.includes(file));
  const warn = (file: string, message: string): void =>
    report({
      severity: "warning",
      code: "kotlin-unread",
      message,
      fix: "Read the running service's spec instead, with --from http://host:port.",
      location: { file: tree.display(file) },
    });
  for (const file of controllers)
    warn(file, "Kotlin is not read, so the endpoints of this controller are missing.");
  if (others[0])
    warn(
      others[0],
      `Kotlin is not read, so the classes in ${others.length} Kotlin file(s) are unknown.`,
    );
}

function reportMissingMappings(
  { controllers, classpath, modules }: Application,
  tree: SourceTree,
  report: Report,
): void {
  const spec = modules
    .flatMap(({ specFiles }) => specFiles)
    .find((file) => /^\W*(?:openapi|swagger)\W*:/m.test(tree.read(file)));
  for (const controller of controllers) {
    const missing = missingSupertypes(controller, classpath).map(({ name }) => name);
    if (missing.length === 0) continue;
    report({
      severity: "warning",
      code: "java-generated-interface",
      message: `${controller.name} takes its mappings from ${missing.join(", ")}, which is generated at build time or comes from a jar. Those endpoints are missing.`,
      fix: spec
        ? `Use the spec that it is generated from: --from ${tree.display(spec)}`
        : "Use the OpenAPI spec that it is generated from, or the running service.",
      location: locationOf(controller, controller.line),
    });
  }
}
