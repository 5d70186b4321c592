import type * as z from "zod";
import { type Fields, isFields } from "../../../base/fields.js";
import type { Operation } from "../../../contract/operation.js";
import { defaultEffect } from "../../../wire/apis.js";
import {
  aboutPage,
  fieldsIn,
  findList,
  innerRecord,
  isAboutRecord,
  pagingRoleOf,
} from "../../../wire/paging-fields.js";
import { argumentOf } from "../../../wire/request/arguments.js";
import type { CallState } from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import { inputSchemaOf } from "../../schema/check.js";
import { memberSchema, unwrap } from "../../schema/walk.js";
import { type Filter, type Rows, isContradicted } from "./contradiction.js";

/** A service that ignores a filter shows it in its first rows. */
const MAX_ROWS = 500;
/** Objects in a body whose fields are filters too. */
const HOLDS_FILTERS = /^(?:filters?|query|where|conditions?|criteria|params?|search|dto|vo)$/i;

/** Says in `_ignored` which filters the rows of a read plainly contradict. */
export function ignored(): Feature {
  return {
    async send(request, next) {
      const { call, operation, args, wanted } = request;
      const reply = await next(request);
      const isQuery =
        operation.paging || (operation.effect ?? defaultEffect(operation.method)) === "read";
      const filters = wanted && isQuery ? filtersOf(operation, args) : [];
      if (filters.length === 0 || reply.kind !== "json" || reply.isReport) return reply;
      const rows = rowsOf(reply.value, operation, call);
      const names = filters.filter((it) => isContradicted(it, rows)).map((it) => it.argument);
      return names.length > 0 ? { ...reply, notes: { ...reply.notes, _ignored: names } } : reply;
    },
  };
}

/** The arguments of the query or the body that may be filters. */
function filtersOf(operation: Operation, args: Fields): Filter[] {
  const { parameters = [], body, paging } = operation;
  const schema = inputSchemaOf(operation);
  return Object.entries(args).flatMap(([argument, value]): Filter[] => {
    const parameter = parameters.find((each) => argumentOf(each) === argument);
    if (parameter ? parameter.in !== "query" : !body) return [];
    const name = parameter?.name ?? body?.aliases?.[argument] ?? argument;
    const own = memberSchema(schema, argument);
    if (!isFields(value))
      return paging && pagingRoleOf(name)
        ? []
        : [{ argument, name, value, choices: choicesOf(own) }];
    if (!HOLDS_FILTERS.test(name) && argument !== body?.argument) return [];
    return Object.entries(value).map(([key, inner]) => ({
      argument: `${argument}.${key}`,
      name: key,
      value: inner,
      choices: choicesOf(own && memberSchema(own, key)),
    }));
  });
}

/** The values of an enum, or of a list of them. */
function choicesOf(schema: z.core.$ZodType | undefined): unknown[] | undefined {
  const values = schema && unwrap(memberSchema(schema, 0) ?? schema)._zod.values;
  return values && [...values];
}

const flattened = (row: Fields): Fields => ({ ...row, ...innerRecord(row) });

/** A reply's list, or else the one record that it is. */
function rowsOf(body: unknown, { paging, select }: Operation, { masking }: CallState): Rows {
  const fields = fieldsIn(body);
  const list = findList(fields, paging ? paging.items : undefined);
  const isList =
    list?.kind === "records" && (paging || !isAboutRecord(aboutPage(fields, list.keys)));
  const record = isFields(body) && isFields(body.data) ? body.data : body;
  // A wrapper's own `code` or `status` is no field of a record.
  const single = isFields(record) && !("data" in record || "msg" in record) ? [record] : [];
  const stored = isList ? (list.value as unknown[]).slice(0, MAX_ROWS).filter(isFields) : single;
  let shown: Fields[] | undefined;
  const show = (): Fields[] => {
    masking.observeParts([{ kind: "json", value: stored }]);
    const kept = new Set(select?.flatMap((path) => path.split(/[.[\]]/)));
    const isSelected = stored.some((row) => Object.keys(row).some((key) => kept.has(key)));
    const selected = stored.map((row) =>
      isSelected ? Object.fromEntries(Object.entries(row).filter(([key]) => kept.has(key))) : row,
    );
    return masking.masker("result").mask(selected).map(flattened);
  };
  return { stored: stored.map(flattened), shown: () => (shown ??= show()) };
}
