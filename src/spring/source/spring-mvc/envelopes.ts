import { capitalise } from "../../../base/case.js";
import { nonEmpty } from "../../../base/json.js";
import { groupBy } from "../../../base/order.js";
import type { OpenApiDocument } from "../../../compiler/openapi/document.js";
import {
  DATA_FIELDS,
  isEnvelope,
  isFailureCode,
  MESSAGE_FIELDS,
  pick,
  saysSuccess,
  STATUS_FIELDS,
} from "../../../wire/envelope-fields.js";
import { type Application, classesOf } from "../application.js";
import { annotationOn, annotationsOf, named } from "../model/annotations.js";
import { descendantsOf, wordsOf } from "../model/body.js";
import { classpathOf, lastName, locationOf, parsedBody } from "../model/classpath.js";
import { Evaluator } from "../model/evaluator.js";
import { constantOf, type Instance, isInstance, type Value } from "../model/instances.js";
import { shapeOf, unwrapType } from "../model/library.js";
import { rawType } from "../model/types.js";
import { jsonProperties, mapKeys } from "../schemas/json-properties.js";
import { type Expression, type JavaClass, type Method, methodCall } from "../syntax.js";
import type { HandlerMethod } from "./types.js";

interface Member {
  owner: JavaClass;
  method: Method;
}

/** An envelope that a method may return, with its values under their JSON names. */
interface Made extends Member {
  instance: Instance;
  names: string[];
  /** Only those that were set. */
  values: Map<string, Value>;
  field: string;
}

type Facts = Pick<OpenApiDocument, "x-envelope-fields" | "x-envelope-success">;

const WRAPPER_NAME = /^(?:R|Ret|Res|ReturnT)$|Result|Resp|Rsp|Reply|Wrapper|Envelope/;
const SUCCESS_NAME = /^(?:ok|suc|(?:created|accepted|noContent)$)|Ok(?![a-z])|OK|[sS]ucce/;
const FAILURE_NAME = /fail|err(?:or|$)|warn|unsucc|notOk|invalid|denied|exception/i;
const MAKES_SUCCESS = /\b(?:static|fun)\b[^(;={]*(?:[oO][kK]|[sS]uc)\w*\(/;
/** Handlers with one return type build it in much the same way, so a sample of them is read. */
const HANDLERS_OF_A_TYPE = 30;

/** What the service's code shows of its envelope, beyond the handlers' signatures. */
export function envelopeFacts(application: Application, handlers: HandlerMethod[]): Facts {
  const advice = classesOf(application, /ControllerAdvice\b/)
    .filter((type) => annotationOn(type, "ControllerAdvice", "RestControllerAdvice"))
    .flatMap(membersOf);
  const byType = new Map<JavaClass | string, Member[]>();
  for (const { returns, callee } of handlers) {
    const isOpen = /^(?:any|map)$/.test(shapeOf(returns).kind);
    const type = unwrapType(returns).declaration ?? (isOpen ? "open" : "other");
    const members = byType.get(type) ?? [];
    if (members.length < HANDLERS_OF_A_TYPE)
      byType.set(type, [...members, { owner: callee.owner.declaration, method: callee.method }]);
  }
  const made = (members: Member[]): Made[] => members.flatMap((each) => madeBy(each, application));

  const wrapping = advice
    .filter((each) => each.method.name === "beforeBodyWrite" && replacesBody(each))
    .map((each) => reportAdvice(each, made([each])));
  const failures = made(advice.filter(answersOk));
  const open = made(byType.get("open") ?? []);
  const hidden = [...wrapping, failures, open].find((each) => each.length > 0) ?? [];
  const wrappers = [...byType.keys(), ...hidden.map(({ instance }) => instance.type)].filter(
    (type): type is JavaClass =>
      typeof type === "object" && isEnvelope([...namesOf(type, application).values()]),
  );
  if (hidden.length + wrappers.length === 0) reportUnreadWrapper(handlers);

  const factories = classesOf(application, MAKES_SUCCESS)
    .flatMap(membersOf)
    .filter(({ method }) => SUCCESS_NAME.test(method.name) && !FAILURE_NAME.test(method.name));
  const replies = [...new Set(wrappers)].flatMap((type) => {
    const constructors = type.constructors.map((method) => ({ owner: type, method }));
    const mayMake = ({ owner, method }: Member): boolean =>
      owner === type || method.returns.name === type.name;
    const finished = made([...factories.filter(mayMake), ...(byType.get(type) ?? [])]);
    // A constructor is the weakest sign, since its caller may go on to set the code.
    const isShown = successOf(finished.map(sightingOf)) !== undefined;
    return isShown ? finished : [...finished, ...made(constructors)];
  });
  const all = [...replies, ...wrapping.flat(), ...open, ...failures];
  const alike = all.filter(
    ({ field, instance }) =>
      field === hidden[0]?.field && instance.type === hidden[0].instance.type,
  );
  const fields = [...new Set([...hidden.slice(0, 1), ...alike].flatMap(({ names }) => names))];
  return {
    "x-envelope-fields": nonEmpty(fields),
    "x-envelope-success": successOf([
      ...all.map(sightingOf),
      ...wrappers.flatMap((type) => testedCodes(type, application)),
    ]),
  };
}

function membersOf(owner: JavaClass): Member[] {
  return owner.methods.map((method) => ({ owner, method }));
}

/** The JSON name of each property, by its name in the code. */
function namesOf(declaration: JavaClass, application: Application): Map<string, string> {
  const type = rawType(declaration);
  const { kind } = shapeOf(type);
  const keys = kind === "map" ? Object.keys(mapKeys(type) ?? {}) : [];
  const properties = kind === "bean" ? jsonProperties(type, application) : [];
  return new Map([
    ...keys.map((key) => [key, key] as const),
    ...properties.map(({ name, field, jsonName }) => [field?.name ?? name, jsonName] as const),
  ]);
}

function madeBy(member: Member, application: Application): Made[] {
  const evaluator = new Evaluator();
  const results = evaluator.resultsOf(member.method, member.owner);
  return results.filter(isInstance).flatMap((instance) => {
    const { type, fields } = instance;
    const own = type
      ? namesOf(type, application)
      : new Map([...fields.keys()].map((key) => [key, key]));
    const names = [...own.values()];
    const values = new Map([...fields].map(([name, value]) => [own.get(name) ?? name, value]));
    const field = pick(names, STATUS_FIELDS);
    if (!field || !isEnvelope(names)) return [];
    // What is sent is what the getter gives, which need not be what the field holds.
    const name = `get${capitalise([...own].find(([, jsonName]) => jsonName === field)?.[0] ?? "")}`;
    if (type?.methods.some((method) => method.name === name))
      values.set(field, evaluator.valueOf(methodCall(name), type, { self: instance }));
    return { ...member, instance, names, values, field };
  });
}

/** The innermost method whose name says how the call went. */
function tellingMaker({ instance: { madeBy: makers }, method }: Made): string | undefined {
  // A handler such as `paySuccess` is named for what it does, and not for how it went.
  const isHandler = method.annotations.some(({ name }) => name.endsWith("Mapping"));
  return (isHandler ? makers.slice(0, -1) : makers).find((maker) =>
    [FAILURE_NAME, SUCCESS_NAME].some((pattern) => pattern.test(lastName(maker))),
  );
}

/** By the name of the method that made it, or else by its message and its data. */
function outcomeOf(made: Made): "success" | "failure" | undefined {
  const { names, values } = made;
  const maker = tellingMaker(made);
  if (maker !== undefined) return FAILURE_NAME.test(lastName(maker)) ? "failure" : "success";
  const [message = "", data = ""] = [pick(names, MESSAGE_FIELDS), pick(names, DATA_FIELDS)];
  const text = values.get(message);
  if (saysSuccess(text)) return "success";
  const hasData = values.has(data) && values.get(data) !== null;
  if (text) return hasData ? undefined : "failure";
  // A message that is worked out at run time is usually an exception's.
  return hasData && (text !== undefined || !values.has(message)) ? "success" : undefined;
}

/** A code that some member of the source gives to an envelope of class `type`, or compares it with. */
interface Sighting {
  member: string;
  type: JavaClass | undefined;
  field: string;
  code: Value;
  outcome: "success" | "failure" | undefined;
}

function sightingOf(made: Made): Sighting {
  const { owner, method, instance, field, values } = made;
  const member = tellingMaker(made) ?? `${owner.name}.${method.name}`;
  return { member, type: instance.type, field, code: values.get(field), outcome: outcomeOf(made) };
}

function hasCode(sighting: Sighting): sighting is Sighting & { code: string | number } {
  const { code } = sighting;
  return (typeof code === "number" || typeof code === "string") && !isFailureCode(code);
}

/** The codes that the service's successes carry. They are unknown where its envelopes disagree. */
function successOf(sightings: Sighting[]): Facts["x-envelope-success"] {
  const coded = sightings.filter(hasCode);
  const first = coded.find(({ outcome }) => outcome === "success");
  if (!first) return undefined;
  const own = coded.filter(({ field }) => field === first.field);
  const successes = own.filter(({ outcome }) => outcome === "success");
  const isDisputed = own.some(
    ({ outcome, code, type }) =>
      outcome === "failure" && successes.some((each) => each.code === code && each.type !== type),
  );
  const values = [...new Set(successes.map(({ code }) => code))];
  return isDisputed ? undefined : { field: first.field, values, member: first.member };
}

/** The constants that a wrapper's own `isSuccess()` compares its code with. */
function testedCodes(type: JavaClass, application: Application): Sighting[] {
  const field = pick([...namesOf(type, application).values()], STATUS_FIELDS) ?? "";
  return membersOf(type)
    .filter(({ method }) => /^(?:is|has)?(?:ok|success(?:ful)?|succeeded)$/i.test(method.name))
    .flatMap(({ method: { name, result } }) => {
      const member = `${type.name}.${name}`;
      const nodes = result ? descendantsOf(result) : [];
      return (nodes.some(({ kind }) => kind === "unary") ? [] : nodes)
        .flatMap((node) => {
          if (node.kind === "binary" && node.operator === "==") return [node.left, node.right];
          return node.kind === "call" && node.name === "equals"
            ? [node.target ?? [], node.args].flat()
            : [];
        })
        .map((side) => constantOf(new Evaluator().valueOf(side, type)))
        .map((code): Sighting => ({ member, type, field, code, outcome: "success" }));
    });
}

function reportAdvice({ owner, method }: Member, made: Made[]): Made[] {
  const isRead = made.length > 0;
  classpathOf(owner).report({
    severity: isRead ? "info" : "warning",
    code: "java-reply-advice",
    message: `${owner.name} changes replies after their handlers return, so the reply schemas show only what it is given.`,
    fix: isRead ? undefined : "If it wraps them, describe the wrapper in api.envelope in mcp.yaml.",
    location: locationOf(owner, method.line),
  });
  return made;
}

/** Companies keep their envelope in a jar of their own, where only its name gives it away. */
function reportUnreadWrapper(handlers: HandlerMethod[]): void {
  const unread = handlers
    .map(({ returns }) => unwrapType(returns))
    .filter((type) => WRAPPER_NAME.test(type.name) && shapeOf(type).kind === "unknown");
  const byName = groupBy(unread, ({ name }) => name);
  const wrapper = unread.find(({ name }) => byName.get(name)!.length * 3 >= handlers.length);
  if (!wrapper) return;
  classpathOf(wrapper.scope).warn({
    code: "java-unread-envelope",
    message: `Handlers reply with ${wrapper.qualifiedName}, which looks like an envelope, and its source is not here. Without api.envelope, it is not known which of its codes mean success.`,
    fix: "Put its source under the folder, or describe it in mcp.yaml, such as envelope: { field: code, success: [0], message: msg, data: data }",
    location: locationOf(wrapper.scope, wrapper.line),
  });
}

/** Advice that only logs or masks hands back the object that it was given. */
function replacesBody({ owner, method }: Member): boolean {
  const given = method.parameters[0]?.name ?? "";
  const { returned = [], assignments = [] } = parsedBody(owner, method) ?? {};
  const isGiven = (value: Expression): boolean => value.kind === "name" && value.name === given;
  const isKept = (value: Expression): boolean =>
    isGiven(value) || (value.kind === "literal" && value.value === null);
  return !returned.every(isKept) || assignments.some(({ target }) => isGiven(target));
}

/** Whether it is an exception handler that leaves the status at 200. */
function answersOk({ owner, method }: Member): boolean {
  const annotations = annotationsOf(method, owner);
  const status = named(annotations, "ResponseStatus")?.choice("value", "code") ?? "OK";
  if (!named(annotations, "ExceptionHandler") || status !== "OK") return false;
  const body = parsedBody(owner, method);
  const setsStatus = body?.everyCall.some(
    ({ name, target }) =>
      name === "sendError" ||
      (name === "setStatus" && target?.kind === "name" && /resp(?:onse)?$/i.test(target.name)),
  );
  const types = [method.returns.name, ...wordsOf(body?.code)];
  return (
    !setsStatus &&
    !types.some((name) => /^(?:ResponseEntity|ProblemDetail|ErrorResponse|Mono|void)$/.test(name))
  );
}
