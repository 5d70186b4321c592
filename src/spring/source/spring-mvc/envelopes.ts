import type { Report } from "../../../compiler/diagnostics/diagnostic.js";
import { isEnvelope } from "../../../wire/envelope-fields.js";
import { type Application, classesOf } from "../application.js";
import { annotationsOf, named } from "../model/annotations.js";
import { locationOf } from "../model/classpath.js";
import { returnTypeOf } from "../model/inference.js";
import { shapeOf, unwrap } from "../model/library.js";
import { type DeclaredType, isDeclared, rawType } from "../model/types.js";
import { jsonProperties, mapKeys } from "../schemas/json-properties.js";
import type { Expression, JavaClass, Method } from "../syntax.js";
import type { Handler } from "./types.js";

const WRAPPER_NAME = /^(?:R|Ret|Res|ReturnT)$|Result|Resp|Rsp|Reply|Wrapper|Envelope/;
const MAKES_CLASS = /\b([A-Z]\w*)(?:<[^()]*>)?\(|\b([A-Z]\w*)\.(?:<[^>]*>)?\w+\(/g;

/**
 * The fields of a wrapper that no handler's signature shows: one that advice puts around replies,
 * that exception handlers answer HTTP 200 with, or that handlers declared as `Object` return.
 */
export function hiddenEnvelope(
  application: Application,
  handlers: Handler[],
  report: Report,
): string[] | undefined {
  const { classpath } = application;
  const advice = classesOf(application, /ControllerAdvice\b/).filter((type) =>
    named(annotationsOf(type, type, classpath), "ControllerAdvice", "RestControllerAdvice"),
  );
  const methods = advice.flatMap((owner) => owner.methods.map((method) => ({ owner, method })));

  for (const { owner, method } of methods) {
    if (method.name !== "beforeBodyWrite" || !replacesBody(method, owner, application)) continue;
    const fields = envelopeMadeIn(method.body, owner, application);
    report({
      severity: fields ? "info" : "warning",
      code: "java-reply-advice",
      message: `${owner.name} changes replies after their handlers return, so the reply schemas show only what it is given.`,
      fix: fields
        ? undefined
        : "If it wraps them, describe the wrapper in api.envelope in mcp.yaml.",
      location: locationOf(owner, method.line),
    });
    if (fields) return fields;
  }

  const failures = methods
    .filter(({ owner, method }) => answersOk(method, owner, application))
    .map(({ owner, method }) => ({ scope: owner, body: method.body }));
  const untyped = handlers
    .filter(({ returns }) => /^(?:any|map)$/.test(shapeOf(returns, classpath).kind))
    .map(({ controller, body }) => ({ scope: controller, body }));
  for (const { scope, body } of [...failures, ...untyped]) {
    const fields = envelopeMadeIn(body, scope, application);
    if (fields) return fields;
  }
  reportUnreadWrapper(application, handlers, report);
  return undefined;
}

/** Companies keep their envelope in a jar of their own, where only its name gives it away. */
function reportUnreadWrapper(
  { classpath }: Application,
  handlers: Handler[],
  report: Report,
): void {
  const unread = handlers
    .map(({ returns }) => unwrap(returns))
    .filter((type) => WRAPPER_NAME.test(type.name) && shapeOf(type, classpath).kind === "unknown");
  const counts = new Map<string, number>();
  for (const { name } of unread) counts.set(name, (counts.get(name) ?? 0) + 1);
  const wrapper = unread.find(({ name }) => (counts.get(name) ?? 0) * 3 >= handlers.length);
  if (!wrapper) return;
  report({
    severity: "warning",
    code: "java-unread-envelope",
    message: `Handlers reply with ${wrapper.qualifiedName}, which looks like an envelope, and its source is not here. Without api.envelope, a failure inside an HTTP 200 passes for a success.`,
    fix: "Put its source under the folder, or describe it in mcp.yaml, such as envelope: { field: code, success: [0], message: msg, data: data }",
    location: locationOf(wrapper.scope, wrapper.line),
  });
}

/** Advice that only logs or masks hands back the object that it was given. */
function replacesBody(method: Method, owner: JavaClass, { classpath }: Application): boolean {
  const given = method.parameters[0]?.name ?? "";
  const { returned = [], assignments = [] } = classpath.parser.body(owner, method) ?? {};
  const isKept = (value: Expression): boolean =>
    value.kind === "name" ? value.name === given : value.kind === "literal" && value.value === null;
  return !returned.every(isKept) || assignments.some(({ target }) => isKept(target));
}

function answersOk(method: Method, owner: JavaClass, { classpath }: Application): boolean {
  const annotations = annotationsOf(method, owner, classpath);
  const status = named(annotations, "ResponseStatus")?.choice("value", "code") ?? "OK";
  return (
    named(annotations, "ExceptionHandler") !== undefined &&
    status === "OK" &&
    !/^(?:ResponseEntity|ProblemDetail|ErrorResponse|Mono|void)$/.test(method.returns.name) &&
    !/\.(?:setStatus\(\s*(?:Http|\d)|sendError\()|\bResponseEntity\b/.test(method.body)
  );
}

/** The first envelope that a piece of code builds itself, constructs, or has a factory make. */
function envelopeMadeIn(
  code: string,
  scope: JavaClass,
  application: Application,
): string[] | undefined {
  const { classpath } = application;
  const used = [...code.matchAll(MAKES_CLASS)].flatMap(
    ([, constructed, called = ""]) => classpath.find(constructed ?? called, scope) ?? [],
  );
  const candidates = used
    .filter(({ kind }) => kind !== "enum")
    .flatMap((type) => {
      const factories = type.methods.filter(({ modifiers }) => modifiers.includes("static"));
      const made = factories
        .map((method) => returnTypeOf(method, rawType(type), classpath))
        .filter(isDeclared);
      return [
        ...[rawType(type), ...made].map((each) => fieldsOf(each, application)),
        [...new Set(factories.flatMap(({ body }) => keysReturnedBy(body)))],
      ];
    });
  return [keysReturnedBy(code), ...candidates].find(isEnvelope);
}

function fieldsOf(type: DeclaredType, application: Application): string[] {
  const { classpath } = application;
  const { kind } = shapeOf(type, classpath);
  if (kind === "map") return Object.keys(mapKeys(type, classpath) ?? {});
  const isBean = kind === "bean" && !/(?:Exception|Error)$/.test(type.name);
  return isBean ? jsonProperties(type, application).map(({ jsonName }) => jsonName) : [];
}

/** The keys that a method puts into the map that it returns. */
function keysReturnedBy(body: string): string[] {
  const returned = [...body.matchAll(/\breturn\s+(\w+)\s*[;}\n]/g)].map(([, name]) => name);
  const keys = [...body.matchAll(/\b(\w+)(?:\.put\(|\[)\s*"(\w+)"/g)].flatMap(([, map, key = ""]) =>
    returned.includes(map) ? key : [],
  );
  // Kotlin's `mapOf("code" to 0)`.
  const pairs = [...body.matchAll(/(?:^=|\breturn)\s*\w*[mM]apOf\b(.*)/gs)].flatMap(
    ([, rest = ""]) => rest.match(/(?<=")\w+(?="\s+to\b)/g) ?? [],
  );
  return [...new Set([...keys, ...pairs])];
}
