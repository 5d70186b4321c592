import { isInside } from "../../contract/inside.js";
import type { Report } from "../../diagnostics/diagnostic.js";
import type { Application } from "./application.js";
import type { SourceTree } from "./build/tree.js";
import { type Classpath, locationOf } from "./model/classpath.js";
import { missingSupertypes } from "./spring-mvc/controllers.js";

// Endpoints that the source shows to exist, but that cannot be read from it.

export function reportKotlin(tree: SourceTree, folder: string, report: Report): void {
  const files = tree.kotlinFiles.filter((file) => isInside(folder, file));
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

export function reportMissingMappings(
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

export function reportRouterFunctions(classpath: Classpath, folder: string, report: Report): void {
  for (const type of classpath.classesMentioning(/\bRouterFunction</)) {
    const method = type.methods.find(({ returns }) => returns.name === "RouterFunction");
    if (!method || !isInside(folder, type.unit.file.path)) continue;
    report({
      severity: "warning",
      code: "java-router-function",
      message: `${type.name}.${method.name} builds routes in code. Those endpoints are missing.`,
      fix: "Read the running service's spec instead, with --from http://host:port.",
      location: locationOf(type, method.line),
    });
  }
}
