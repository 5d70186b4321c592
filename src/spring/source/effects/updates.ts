import type { SourceUpdate } from "../../../compiler/openapi/document.js";
import type { Application } from "../application.js";
import { type AnnotatedParameter, named } from "../model/annotations.js";
import { shapeOf } from "../model/library.js";
import { jsonProperties } from "../schemas/json-properties.js";
import { propertiesOf } from "../schemas/properties.js";
import type { Callee } from "./dispatch.js";
import { Flow } from "./flow.js";
import { actOfName } from "./library.js";
import { hasDefault, rowWrites } from "./row-writes.js";
import type { EffectTracer } from "./tracer.js";
import type { Carrier, UseSite, Use } from "./uses.js";

const CHANGES = /^(?:write|unknown|remote|entity-change)$/;

/** What a handler does with the fields that its request leaves out. Undefined where that is not proved. */
export function tracedUpdateOf(
  tracer: EffectTracer,
  handler: Callee,
  parameters: AnnotatedParameter[],
  verb: string,
  application: Application,
): SourceUpdate | undefined {
  const beans = parameters.flatMap((parameter) => {
    const shape = shapeOf(parameter.type);
    return shape.kind === "bean" ? { ...parameter, type: shape.type } : [];
  });
  const body = beans.find(({ annotations }) => named(annotations, "RequestBody"));
  const request = body ?? (beans.length === 1 ? beans[0] : undefined);
  if (!request) return undefined;
  const whole: Carrier = { kind: "whole", type: request.type, fields: new Map() };
  const { uses } = new Flow(tracer, handler, new Map([[request.name, whole]]), true);
  const properties = propertiesOf(request.type);

  const writes = rowWrites(uses, properties, application);
  const [first] = writes.values();
  if (!first) return undefined;
  const all = (key: "kept" | "reset" | "keys"): string[] =>
    [...writes.values()].flatMap((write) => write[key]);
  const keys = new Set(all("keys"));
  const others = uses.filter((use) => !writes.has(use) && changesSomething(use, tracer));
  const inserts = others.filter((use) => isInsert(use) && use.site.given.length === 0);
  const missingKey = inserts.flatMap(({ site }) => site.conditions).find((each) => keys.has(each));
  const upserts = missingKey !== undefined || [...writes.values()].some((write) => write.upserts);
  // A POST that always inserts makes a record, whatever else it updates on the way.
  const creates = (use: Use): boolean =>
    use.site.conditions.length === 0 &&
    (keys.size === 0 || (use.kind === "store" && use.carrier.kind === "whole"));
  if (verb === "POST" && inserts.some(creates)) return undefined;

  const rest = others.filter(
    ({ site }) =>
      !missingKey || !site.conditions.includes(missingKey) || site.given.includes(missingKey),
  );
  const lastWrite = uses.findLastIndex((use) => writes.has(use));
  const escapes = uses.some(
    ({ kind }, at) => kind === "escape" && (at < lastWrite || rest.length > 0),
  );
  const defaulted = properties.filter((each) => hasDefault(each)).map(({ name }) => name);
  const used = new Set([
    ...all("kept"),
    ...uses.flatMap((use) => (rest.length > 0 && use.kind === "read" ? use.property : [])),
  ]);
  const resets = new Set([
    ...all("reset"),
    ...defaulted.filter((name) => used.has(name)),
    ...uses.flatMap((use) => derivedBy(use, tracer)),
    ...resetByOthers(rest, uses, keys, tracer),
  ]);
  for (const key of keys) resets.delete(key);

  // A write of a few columns, such as a change of status, leaves the others as they are.
  const keepsSome = all("kept").some((name) => !keys.has(name) && !all("reset").includes(name));
  const resetsMost = all("reset").length > 0 && resets.size * 2 >= properties.length - keys.size;
  const isSelective =
    ![...writes.values()].some((write) => write.replaces) && (keepsSome || !resetsMost);
  if (isSelective && escapes) return undefined;
  // A POST that stores one value is an action, and one that saves a whole object may well create it.
  if (!keepsSome && (resets.size < (verb === "POST" ? 2 : 1) || (verb === "POST" && first.upserts)))
    return undefined;
  const wireNames = new Map(
    body && jsonProperties(request.type, application).map((each) => [each.name, each.jsonName]),
  );
  const onWire = (name: string): string[] => (body ? [wireNames.get(name) ?? []].flat() : [name]);
  const isKeySet = uses.some(
    (use) =>
      use.kind === "set" &&
      keys.has(use.field) &&
      use.sources.length === 0 &&
      use.site.conditions.length === 0,
  );
  const listed = isSelective ? [...resets].flatMap(onWire).sort() : [];
  return {
    kind: isSelective ? "selective" : "replacing",
    subject: first.subject,
    resets: listed.length > 0 ? listed : undefined,
    insertsWithout:
      upserts && !isKeySet ? onWire(missingKey ?? [...keys][0] ?? "")[0] || undefined : undefined,
  };
}

/** The properties from which a field gets a value even when they are absent, as a default does. */
function derivedBy(use: Use, tracer: EffectTracer): string[] {
  if (use.kind === "derive") {
    const { sources, from, call, site } = use;
    const acts = tracer.stepsAt(site.reader, call ?? from).map(({ act }) => act);
    // What a query finds with a value is not that value.
    const goesOn = call
      ? acts.some((act) => CHANGES.test(act))
      : acts.length === 0 || acts.includes("object-change");
    return goesOn && !onlyChecks(site, tracer)
      ? sources.filter((each) => !site.given.includes(each))
      : [];
  }
  if (
    use.kind !== "set" ||
    use.keepsOld ||
    (use.carrier.kind === "new" && use.carrier.fields.size === 0 && !use.carrier.type)
  )
    return [];
  const { property, sources, site } = use;
  return (property ? [] : [...sources, ...site.conditions]).filter(
    (each) => !site.given.includes(each),
  );
}

function changesSomething(use: Use, tracer: EffectTracer): boolean {
  if (use.kind === "statement") return use.statement.verb !== "select";
  if (use.kind !== "call" && use.kind !== "store") return false;
  return tracer.stepsAt(use.site.reader, use.call).some(({ act }) => CHANGES.test(act));
}

function isInsert(use: Use): boolean {
  if (use.kind === "statement") return use.statement.verb === "insert";
  return (
    use.kind === "store" &&
    actOfName(use.call.name) === "write" &&
    /^(?:insert|save|persist)/.test(use.call.name)
  );
}

/**
 * Beside the row, a service may delete a relation and insert it again from the request. So any
 * property that its code reads may be reset, unless that code runs only when the property is given.
 */
function resetByOthers(
  others: Use[],
  uses: Use[],
  keys: Set<string>,
  tracer: EffectTracer,
): string[] {
  if (others.length === 0) return [];
  const areGuarded = others.every(({ site }) => site.given.some((each) => !keys.has(each)));
  const stored = new Set(
    uses.flatMap((use) => (use.kind === "set" && use.carrier.kind === "loaded" ? use.sources : [])),
  );
  const read = uses.flatMap((use) => {
    if (use.kind !== "read" || onlyChecks(use.site, tracer)) return [];
    return use.site.given.includes(use.property) && (areGuarded || stored.has(use.property))
      ? []
      : use.property;
  });
  const written = others.flatMap((use) => {
    if (use.kind === "statement")
      return use.reads.filter((each) => !areGuarded || !use.site.given.includes(each));
    const { kind, type } = use.kind === "store" ? use.carrier : {};
    return kind === "whole" && type ? propertiesOf(type).map(({ name }) => name) : [];
  });
  return [...read, ...written];
}

/** Whether the code is inside a method that only validates: it changes nothing, and hands nothing back. */
function onlyChecks({ callee, caller }: UseSite, tracer: EffectTracer): boolean {
  if (!caller) return false;
  const acts = tracer.reach(callee).map(({ act }) => act);
  const { name } = callee.method.returns;
  const isCheck = name === "void" || (/^boolean$/i.test(name) && acts.includes("query"));
  const isPure =
    !acts.some((act) => CHANGES.test(act)) && tracer.read(callee)?.changed.length === 0;
  return (isCheck && isPure) || onlyChecks(caller, tracer);
}
