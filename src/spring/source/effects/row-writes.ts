// What a statement, a library's method or a managed entity does with each column of a row.

import { camelCase } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import type { Application } from "../application.js";
import { named } from "../model/annotations.js";
import { type Classpath, parsedBody } from "../model/classpath.js";
import { isPrimitiveType } from "../model/library.js";
import { type BeanProperty, propertiesOf } from "../schemas/properties.js";
import { expressionsIn } from "./statements.js";
import type { Carrier, Use } from "./uses.js";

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

export function rowWrites(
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
      if (at < whereAt)
        write.reset.push(
          ...readBy(piece.text).filter(
            (name) => !presentBy(piece.text).flatMap(readBy).includes(name),
          ),
        );
      continue;
    }
    const split =
      whereAt < 0 || at < whereAt
        ? piece.text.length
        : at > whereAt
          ? 0
          : piece.text.search(/\bwhere\b(?![^]*\bwhere\b)/i);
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
  return test
    .split(/\band\b|&&/)
    .flatMap(
      (term) =>
        /^\s*([\w.]+)\s*!=\s*null\s*$|^\s*null\s*!=\s*([\w.]+)\s*$/
          .exec(term)
          ?.slice(1)
          .filter(Boolean) ?? [],
    );
}

/** How a library's method stores an object, if it updates a row. */
function storingOf(
  { store, call }: Use & { kind: "store" },
  { settings, classpath }: Application,
): Storing | undefined {
  if (/^updateBy(?:PrimaryKey|Example)Selective$/.test(call.name)) return "selective";
  if (
    /^(?:updateBy(?:PrimaryKey|Example)(?:WithBLOBs)?|updateAllColumnById|alwaysUpdateSomeColumnById)$/.test(
      call.name,
    )
  )
    return "replacing";
  const isPlus = store.bases.some(({ qualifiedName }) =>
    /^(?:com\.baomidou\.|com\.github\.yulichang\.|(?:BaseMapper|IService|ServiceImpl)$)/.test(
      qualifiedName,
    ),
  );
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
    const isEmptied =
      sets.some(
        (each) =>
          each.field === field &&
          !each.sources.includes(property) &&
          !each.site.given.includes(property),
      ) && sets.some((each) => each.field === field && each.sources.includes(property));
    (isKey ? write.keys : (isGuarded || skipsNull) && !isEmptied ? write.kept : write.reset).push(
      property,
    );
  }
  return write;
}

/** Whether it has a value although the request leaves it out. */
export function hasDefault({ type, initial, owner, name, stem }: BeanProperty): boolean {
  if (isPrimitiveType(type) || (initial && (initial.kind !== "literal" || initial.value !== null)))
    return true;
  const primary = owner.constructors
    .flatMap(({ parameters }) => parameters)
    .find((each) => each.name === name)?.value;
  if (primary && (primary.kind !== "literal" || primary.value !== null)) return true;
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
