import { pagingRoleOf } from "../../../wire/paging-fields.js";
import { type AnnotatedParameter, named } from "../model/annotations.js";
import { descendantsOf, setsOthers } from "../model/body.js";
import { ancestryOf, bodiesOf } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import { shapeOf } from "../model/library.js";
import { type DeclaredType, hierarchy, isDeclared } from "../model/types.js";
import { type BeanProperty, propertiesOf } from "../schemas/properties.js";
import type { Expression, JavaClass } from "../syntax.js";
import { interceptionOf } from "./call-graph.js";
import type { Callee } from "./dispatch.js";
import { Flow, type Held } from "./flow.js";
import type { EffectTracer } from "./tracer.js";

/** Interceptors read these, and the names for paging, without a call that we could follow. */
const SORTING =
  /^(?:sort.*|order(?:s|by.*|field.*|column.*|type|dir.*|item.*|rule|mode)?|(?:is)?(?:asc|desc)(?:s|ending)?|column|field|dir(?:ection)?|sidx|sord|page.*|searchcount|reasonable|draw)$/i;
const PAGING_CLASS = /^(?:Base|Abstract|I)?(?:Pag(?:e|ing|ination)|Sort)/;
const WHOLE_REQUEST = /(?:Servlet|Web|ServerHttp)Request$|^ServerWebExchange$/;
const READS_ALL = /^get(?:ParameterMap|ParameterNames|QueryString|QueryParams)$/;

/**
 * The names of a handler's parameters, and of its beans' properties, that are proved never to be
 * read. A value that goes to code that cannot be followed counts as read.
 */
export function unreadNames(
  tracer: EffectTracer,
  handler: Callee,
  parameters: AnnotatedParameter[],
): Set<string> {
  const held = new Map<string, Held>();
  const unread = new Set<string>();
  const kept = new Set<string>();
  for (const { name, type, annotations } of parameters) {
    const shape = shapeOf(type);
    const wireName = named(annotations, "RequestParam")?.string("name", "value") ?? name;
    // A map takes every parameter of the request, under keys that are not followed.
    if (shape.kind === "map" && named(annotations, "RequestParam")) return new Set();
    if (shape.kind !== "bean") {
      held.set(name, wireName);
      if (shape.kind !== "unknown") unread.add(wireName);
      continue;
    }
    held.set(name, { kind: "whole", type: shape.type, fields: new Map() });
    for (const property of propertiesOf(shape.type))
      (mayBeReadUnseen(property, shape.type, tracer) ? kept : unread).add(property.name);
  }
  for (const { name, type } of handler.method.parameters)
    if (WHOLE_REQUEST.test(type.name)) held.set(name, { kind: "whole", fields: new Map() });
  // A stub, or a handler that only echoes, proves nothing about filters.
  if (
    unread.size === 0 ||
    !tracer.reach(handler).some(({ act }) => act === "query" || act === "memory-read")
  )
    return new Set();

  for (const use of new Flow(tracer, handler, held).uses) {
    if (use.kind === "escape" || (use.kind === "store" && use.carrier.kind === "whole"))
      return new Set();
    if (use.kind === "read") kept.add(use.property);
    if (use.kind === "statement") for (const name of use.reads) kept.add(name);
  }
  const candidates = [...unread].filter(
    (name) => !kept.has(name) && !pagingRoleOf(name) && !SORTING.test(name.replaceAll("_", "")),
  );
  if (candidates.length === 0) return new Set();
  const texts = textsReachedFrom(tracer, handler);
  if (!texts) return new Set();
  const { keys } = interceptionOf(tracer);
  return new Set(candidates.filter((name) => !texts.has(name) && !keys.has(name)));
}

/** Whether binding it does more than store it, or something may read it outside the handler's calls. */
function mayBeReadUnseen(
  property: BeanProperty,
  bean: DeclaredType,
  tracer: EffectTracer,
): boolean {
  const { name, owner, stem, field, type } = property;
  if (!field || PAGING_CLASS.test(owner.name) || PAGING_CLASS.test(type.name)) return true;
  const classes = hierarchy(bean).filter(isDeclared);
  if (classes.some(({ declaration }) => usedInBinding(declaration, name, stem))) return true;
  const kinds = [
    "*",
    ...classes
      .filter(
        (each) =>
          each.declaration.kind === "interface" || ancestryOf(each.declaration).includes(owner),
      )
      .map((each) => each.name),
  ];
  return interceptionOf(tracer).readers.some(
    (reader) => reader.properties.has(name) && reader.classes.some((each) => kinds.includes(each)),
  );
}

/** Whether a setter, a constructor or an initialiser works something else out from the property. */
function usedInBinding(type: JavaClass, name: string, stem: string | undefined): boolean {
  const isNamed = (node: { kind: string; name?: string }): boolean =>
    node.kind === "name" && node.name?.split(".")[0] === name;
  const mentionsIn = (code: Expression | undefined): number =>
    code ? descendantsOf(code).filter(isNamed).length : 0;

  const setters = bodiesOf(
    type,
    type.methods.filter((method) => method.name === `set${stem}`),
  );
  const makers = type.constructors.filter(({ parameters }) =>
    parameters.some((each) => each.name === name),
  );
  return (
    type.fields.some(
      (field) =>
        mentionsIn(field.value) > 0 ||
        (field.name === name && field.accessorCode?.some((each) => each.name === "set")),
    ) ||
    setters.some(
      (body) => setsOthers(body, name) || body.everyCall.some((call) => call.name !== "trim"),
    ) ||
    bodiesOf(type, [...makers, ...type.initialisers]).some(({ code, assignments }) => {
      const stored = assignments.filter(({ target, value }) => isNamed(target) && isNamed(value));
      return mentionsIn(code) > 2 * stored.length;
    })
  );
}

/**
 * The words in the constants that the reached code passes to calls or has in annotations, since
 * `getParameter("x")` and `key = "#query.x"` read by name. Undefined if it reads the whole query.
 */
function textsReachedFrom(tracer: EffectTracer, handler: Callee): Set<string> | undefined {
  const texts = new Set<string>();
  for (const { callee, body } of tracer.readersFrom(handler)) {
    const { owner, method } = callee;
    const calls = body.everyCall;
    if (calls.some(({ name }) => READS_ALL.test(name))) return undefined;
    for (const argument of calls.flatMap(({ args }) => args))
      texts.add(String(evaluate(argument, owner.declaration)));
    for (const value of method.annotations.flatMap(({ values }) => [...values.values()])) {
      const text = String(evaluate(value, owner.declaration));
      for (const word of text.match(/#[\w.?]+/g)?.flatMap((path) => path.split(/\W/)) ?? [])
        texts.add(word);
    }
  }
  return texts;
}
