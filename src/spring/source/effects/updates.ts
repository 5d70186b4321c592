import { camelCase } from "../../../base/case.js";
import { nonEmpty } from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import type { SourceUpdate } from "../../../compiler/openapi/document.js";
import type { Application } from "../application.js";
import { type AnnotatedParameter, named } from "../model/annotations.js";
import { isNull } from "../model/body.js";
import { type Classpath, parsedBody } from "../model/classpath.js";
import { isPrimitiveType, shapeOf } from "../model/library.js";
import { jsonProperties } from "../schemas/json-properties.js";
import { type BeanProperty, propertiesOf } from "../schemas/properties.js";
import type { Callee } from "./dispatch.js";
import { type Carrier, Flow, type Use, type UseSite } from "./flow.js";
import { actOfName } from "./library.js";
import { expressionsIn } from "./statements.js";
import type { EffectTracer } from "./tracer.js";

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
    resets: nonEmpty(listed),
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

// What a statement, a library's method or a managed entity does with each column of a row.

/** What one write of a row does with the request's properties. */
interface RowWrite {
  subject: string;
  /** Those that it writes only when they are not null. */
  kept: string[];
  /** Those that it writes even when they are null. */
  reset: string[];
  /** Those that choose the row. */
  keys: string[];
  /** It inserts a row when it has no key. */
  upserts?: boolean;
  /** It writes every column of an object that was not read first. */
  replaces?: boolean;
}

type Storing = "selective" | "replacing";

const ALWAYS = /^(?:always|ignored|0)$/i;
const UPDATES_ALL =
  /^(?:updateBy(?:PrimaryKey|Example)(?:WithBLOBs)?|updateAllColumnById|alwaysUpdateSomeColumnById)$/;
const MYBATIS_PLUS =
  /^(?:com\.baomidou\.|com\.github\.yulichang\.|(?:BaseMapper|IService|ServiceImpl)$)/;

function rowWrites(
  uses: Use[],
  properties: BeanProperty[],
  application: Application,
): Map<Use, RowWrite> {
  const writes = new Map<Use, RowWrite>();
  const stored = new Set<Carrier["fields"]>();
  for (const use of uses) {
    if (use.kind === "statement" && use.statement.verb === "update") {
      const write = statementWrite(use, properties);
      if (write.kept.length + write.reset.length > 0) writes.set(use, write);
    }
    const storing = use.kind === "store" ? storingOf(use, application) : undefined;
    if (use.kind !== "store" || !storing || !use.carrier.type) continue;
    const write = carrierWrite(use.carrier, storing, uses, properties);
    const upserts = use.carrier.kind !== "loaded" && /^(?:save|merge|insertOr)/.test(use.call.name);
    if (write.kept.length + write.reset.length === 0) continue;
    writes.set(use, {
      ...write,
      subject: `${use.store.name}.${use.call.name}`,
      upserts,
      replaces: storing === "replacing" && use.carrier.kind !== "loaded",
    });
    stored.add(use.carrier.fields);
  }
  // A managed entity, or a record in memory, is stored with no further call.
  for (const use of uses) {
    if (use.kind !== "set" || use.carrier.kind === "new" || stored.has(use.carrier.fields))
      continue;
    const { carrier, field, site } = use;
    const isManaged = carrier.type && site.reader.scope.ofType(carrier.type).entity;
    if (carrier.kind !== "loaded" || !isManaged || !(use.property ?? use.keepsOld)) continue;
    const write = carrierWrite(carrier, "replacing", uses, properties);
    writes.set(use, { ...write, subject: `${carrier.type?.name}.${field}` });
    stored.add(carrier.fields);
  }
  return writes;
}

/** Reads `<if test="x != null">x = #{x}</if>` and `x = coalesce(#{x}, x)` as selective. */
function statementWrite(
  { statement: { pieces }, readBy, subject, site }: Use & { kind: "statement" },
  properties: BeanProperty[],
): RowWrite {
  const write: RowWrite = { subject, kept: [], reset: [], keys: [] };
  const whereAt = pieces.findLastIndex(
    ({ text, isAttribute }) => !isAttribute && /\bwhere\b/i.test(text),
  );
  for (const [at, piece] of pieces.entries()) {
    if (piece.isAttribute) {
      // Any other test of a property, such as `x == null` or `x != 0`, may hold when it is absent.
      if (at >= whereAt) continue;
      const present = presentBy(piece.text).flatMap(readBy);
      write.reset.push(...readBy(piece.text).filter((name) => !present.includes(name)));
      continue;
    }
    // The columns stand before the last `where`, and the keys after it.
    let split = whereAt < 0 || at < whereAt ? piece.text.length : 0;
    if (at === whereAt) split = piece.text.search(/\bwhere\b(?![^]*\bwhere\b)/i);
    const reads = (text: string): string[] => expressionsIn({ ...piece, text }).flatMap(readBy);
    const columns = piece.text.slice(0, split);
    const fallback =
      /\b(?:coalesce|ifnull|nvl|isnull)\(\s*#\{[^}]*\}\s*,\s*(?!null\b)[a-z_`"][\w.`"]*\s*\)/gi;
    const present = [...site.given, ...piece.tests.flatMap(presentBy).flatMap(readBy)];
    write.kept.push(...reads(columns.match(fallback)?.join() ?? ""));
    for (const name of reads(columns.replace(fallback, "")))
      (present.includes(name) ? write.kept : write.reset).push(name);
    // A column that it empties is taken for the property of the same name.
    const emptied = Array.from(
      columns.matchAll(/(\w+)`?\s*=\s*(?:null\b|'')/gi),
      ([, column = ""]) => camelCase(column),
    );
    write.reset.push(
      ...emptied.filter(
        (name) => !present.includes(name) && properties.some((each) => each.name === name),
      ),
    );
    write.keys.push(...reads(piece.text.slice(split)));
  }
  return write;
}

/** The paths that are not null when an OGNL test holds. */
function presentBy(test: string): string[] {
  if (/\bor\b|\|\|/.test(test)) return [];
  const notNull = /^\s*([\w.]+)\s*!=\s*null\s*$|^\s*null\s*!=\s*([\w.]+)\s*$/;
  return test
    .split(/\band\b|&&/)
    .flatMap((term) => notNull.exec(term)?.slice(1).filter(Boolean) ?? []);
}

/** How a library's method stores an object, if it updates a row. */
function storingOf(
  { store, call }: Use & { kind: "store" },
  { settings, classpath }: Application,
): Storing | undefined {
  if (/^updateBy(?:PrimaryKey|Example)Selective$/.test(call.name)) return "selective";
  if (UPDATES_ALL.test(call.name)) return "replacing";
  const isPlus = store.bases.some(({ qualifiedName }) => MYBATIS_PLUS.test(qualifiedName));
  if (isPlus && /^(?:updateById|update|saveOrUpdate|insertOrUpdate)$/.test(call.name)) {
    const prefix = "mybatis-plus.global-config";
    const strategy = settings.get(
      `${prefix}.db-config.update-strategy`,
      `${prefix}.db-config.field-strategy`,
      `${prefix}.field-strategy`,
    );
    if (setsStrategyInCode(classpath)) return undefined;
    return ALWAYS.test(strategy ?? "") ? "replacing" : "selective";
  }
  const savesWhole = store.bases.some(({ name }) =>
    /Repository|EntityManager|Session|Mongo/.test(name),
  );
  return savesWhole && /^(?:save|saveAndFlush|saveOrUpdate|merge)$/.test(call.name)
    ? "replacing"
    : undefined;
}

const setsStrategyInCode = memoize((classpath: Classpath) =>
  classpath.mentions(/\.set(?:Update|Field)Strategy\(/),
);

function carrierWrite(
  carrier: Carrier,
  storing: Storing,
  uses: Use[],
  request: BeanProperty[],
): Omit<RowWrite, "subject"> {
  const write = { kept: [] as string[], reset: [] as string[], keys: [] as string[] };
  const columns = carrier.type ? propertiesOf(carrier.type) : [];
  const sets = uses
    .filter((use) => use.kind === "set")
    .filter((use) => use.carrier.fields === carrier.fields);
  const copied =
    carrier.kind === "whole"
      ? request.filter(({ name }) => columns.some((each) => each.name === name))
      : [];
  const values = [
    ...copied.map(({ name }) => ({ field: name, property: name, isGuarded: false })),
    ...sets.flatMap(({ field, property, sources, keepsOld, site }) =>
      (property ? [property] : sources.filter((each) => keepsOld || site.given.includes(each))).map(
        (each) => ({
          field,
          property: each,
          isGuarded: carrier.kind === "loaded" && (keepsOld || site.given.includes(each)),
        }),
      ),
    ),
  ];
  for (const { field, property, isGuarded } of values) {
    const column = columns.find(({ name }) => name === field);
    const mapping = column && named(column.annotations, "TableField");
    if (mapping?.boolean("exist") === false) continue;
    const isKey = column ? (named(column.annotations, "TableId", "Id") ?? field === "id") : false;
    const skipsNull =
      storing === "selective" &&
      column &&
      !ALWAYS.test(mapping?.choice("updateStrategy", "strategy") ?? "") &&
      !hasDefault(column);
    // Code that first empties the field, or gives it a default, leaves it so when the property is absent.
    const ofField = sets.filter((each) => each.field === field);
    const others = ofField.filter(({ sources }) => !sources.includes(property));
    const isEmptied =
      others.length < ofField.length && others.some(({ site }) => !site.given.includes(property));
    const isKept = (isGuarded || skipsNull) && !isEmptied;
    write[isKey ? "keys" : isKept ? "kept" : "reset"].push(property);
  }
  return write;
}

/** Whether it has a value although the request leaves it out. */
function hasDefault({ type, initial, owner, name, stem }: BeanProperty): boolean {
  const primary = owner.constructors
    .flatMap(({ parameters }) => parameters)
    .find((each) => each.name === name)?.value;
  if (isPrimitiveType(type) || [initial, primary].some((value) => value && !isNull(value)))
    return true;
  const getter = owner.methods.find(
    (method) => method.name === `get${stem}` && method.parameters.length === 0,
  );
  if (getter?.body && getter.result?.kind !== "name") return true;
  return owner.constructors.some((method) =>
    parsedBody(owner, method)?.assignments.some(
      ({ target, value }) =>
        target.kind === "name" &&
        target.name === name &&
        !method.parameters.some((each) => value.kind === "name" && each.name === value.name),
    ),
  );
}
