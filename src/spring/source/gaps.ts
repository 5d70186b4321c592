import { isInside } from "../../base/inside.js";
import type { Report } from "../../compiler/diagnostics/diagnostic.js";
import { type Application, classesOf } from "./application.js";
import type { SourceTree } from "./build/tree.js";
import { type Classpath, locationOf } from "./model/classpath.js";
import { evaluate } from "./model/constants.js";
import { missingSupertypes } from "./spring-mvc/controllers.js";

// What the source shows to exist, but that cannot be read from it.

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
  for (const type of classpath.classesMentioning(/\bRouterFunction<|\b(?:coR|r)outer\s*\{/)) {
    const method = type.methods.find(
      ({ returns, result }) =>
        returns.name === "RouterFunction" ||
        (result?.kind === "call" && /^(?:coR|r)outer$/.test(result.name)),
    );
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

/** Such advice takes another body than the handler's signature shows. */
export function reportDecryptingAdvice(application: Application, report: Report): void {
  for (const type of classesOf(application, /\bRequestBodyAdvice/)) {
    const isAdvice = type.supertypes.some(({ name }) =>
      /RequestBodyAdvice(?:Adapter)?$/.test(name),
    );
    if (!isAdvice || !/decrypt|\bCipher\b|解密/i.test(type.unit.file.text)) continue;
    report({
      severity: "warning",
      code: "java-decrypting-advice",
      message: `${type.name} decrypts request bodies. The tools send plain JSON, which fails or binds nothing wherever that advice applies.`,
      fix: "Encrypt the body in a beforeRequest hook in src/server.ts, or skip those operations.",
      location: locationOf(type, type.line),
    });
  }
}

/** What a filter or the actuator serves has no controller, so teams add it to their spec by hand. */
export function reportDocumentedPaths(application: Application, report: Report): void {
  const { classpath } = application;
  for (const type of classesOf(application, /\bPathItem\(/).filter(({ outer }) => !outer)) {
    const calls = classpath.parser.routines(type.unit).flatMap((routine) => routine.calls);
    for (const { name, args, line } of calls) {
      const path =
        /^(?:path|addPathItem)$/.test(name) &&
        args[0] &&
        args[1] &&
        evaluate(args[0], type, classpath);
      if (typeof path !== "string") continue;
      report({
        severity: "warning",
        code: "java-documented-path",
        message: `${type.name} adds ${path} to the service's spec in code. Unless a controller maps it, it is missing.`,
        fix: "Read the running service's spec instead, with --from http://host:port.",
        location: locationOf(type, line),
      });
    }
  }
}
