import { OPERATION_KEYS, valuesOf } from "../../../base/manifest-keys.js";
import { type ApiOperation, apiNamed } from "../../api/api.js";
import { asksForEncoding, readOnlyFieldsOf } from "../arguments/leeway.js";
import { fallbacksOf, recordVariables } from "../arguments/values.js";
import { mediaKind } from "../../api/media-type.js";
import { resolve } from "../../api/schema/inspect.js";
import type { ObjectSchema, Property, Schema } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Operation, Parameter } from "../../../contract/operation.js";
import { defaultEffect } from "../../../wire/apis.js";
import { applyOverrides, type Overridden } from "../arguments/overrides.js";
import {
  originOf,
  type Slot,
  type Slots,
  slotsOf,
  addTextSlot,
  withChosenBody,
} from "../arguments/slots.js";
import type { EntryScope, Planning } from "../context.js";
import { isPlainCreate, isReadOnly } from "../effects/effects.js";
import { updateOf } from "../edits/updates.js";
import { planEdit } from "../edits/edit.js";
import { pagingHeaders, planPaging } from "../paging/paging.js";
import { planDictionaries } from "./dictionaries.js";
import { findOperation } from "../find-operation.js";
import { keepsText, replySchemaOf } from "./reading.js";
import { checkSelect, planDecode, unwrapped } from "../reply.js";
import type { BoundOperation } from "../server.js";
import { readsLikeFailure, removedEnvelope, statedEnvelope } from "../envelope.js";

type BodyParts = Pick<BoundOperation, "inputIncludes" | "bodyRules"> & {
  body?: BoundOperation["data"]["body"];
  /** Properties that the body needs, when the body itself may be left out. */
  conditional: Slot[];
};

/** Turns an operation and its entry's overrides into arguments, and the data that places them. */
export function bindOperation(
  scope: EntryScope,
  operation: ApiOperation,
  entry: ToolEntry = {},
): BoundOperation {
  const { schemas } = scope.planning;
  const settings = scope.planning.settings.get(operation.api);
  const isImplied = takesImpliedBody(scope.planning, operation, entry);
  const source = isImplied
    ? { ...operation, body: operation.impliedBody }
    : withChosenBody(operation, entry);
  const { slots, spread } = slotsOf(source, schemas, settings);
  const editing = isImplied
    ? undefined
    : planEdit(scope, entry, { source, slots, spread }, (reference, at) =>
        findOperation(scope, reference, at),
      );
  const text = addTextSlot(source, { slots, spread });
  const overridden = applyOverrides(scope, slots, { ...entry, args: editing?.args ?? entry.args });
  // Text would get around what the entry fixes, hides or narrows, and could not be merged.
  if (text && (overridden.bodyRulesChanged || entry.mergeFrom))
    slots.splice(slots.indexOf(text), 1);
  if (settings) recordVariables(scope, settings, overridden.variables);
  const { edit, merges, key } =
    editing?.finish((read, options) =>
      bindOperation(scope.withoutHistory(), read, { ...options, readOnly: true }),
    ) ?? {};
  const isWhole = edit?.fills && !edit.data.resets;
  const { body, conditional, ...bodySchemas } = planBody(
    // With a stored record there is always a body, and rules on the whole of it no longer bind the arguments.
    isWhole && source.body ? { ...source, body: { ...source.body, required: true } } : source,
    { slots, spread },
    edit?.fills ? { ...overridden, bodyRulesChanged: true } : overridden,
  );
  const shown = slots.filter(
    (slot): slot is Slot & { name: string } =>
      !slot.fixed && !slot.hidden && slot.name !== undefined,
  );
  const parameters = slots.flatMap((slot) => parameterOf(slot, source));
  if (source.accept && !parameters.some(({ name }) => /^accept$/i.test(name)))
    parameters.push({ name: "Accept", in: "header", value: source.accept });

  const envelope = statedEnvelope(entry.envelope, scope.planning.presets);
  const removed = removedEnvelope(envelope ?? settings?.envelope);
  const reply = replySchemaOf(source, entry, unwrapped(source.reply.schema, removed, schemas));
  if (entry.select && !entry.handler) checkSelect(scope, entry.select, reply);
  const { mediaTypes, status } = source.reply;
  const isPlainJson =
    mediaTypes.every((type) => type === "application/json") &&
    (mediaTypes.length > 0 || status !== 200);
  const effect = effectOf(source, entry);
  const paging = planPaging(scope, entry.paging, {
    source,
    slots: shown,
    reply,
    data: removed?.data,
    isRead: (effect ?? defaultEffect(source.method)) === "read",
  });
  const isOwnData =
    !removed &&
    (effect ?? defaultEffect(source.method)) === "read" &&
    readsLikeFailure(source, schemas);
  const replyHeaders = [...new Set([...(source.reply.headers ?? []), ...pagingHeaders(paging)])];

  // A filter that the service never reads was hidden by us, and not by the owner.
  const curated = [...overridden.curated].filter(
    (slot) => !(slot.hidden && slot.parameter?.unread),
  );
  const needed = shown.filter((slot) => conditional.includes(slot)).map(({ name }) => name);
  const condition = body?.textArgument
    ? `Required unless ${body.textArgument} is given.`
    : "Required whenever a body is sent.";
  const input: ObjectSchema = {
    kind: "object",
    pointer: source.pointer,
    properties: shown.map((slot) =>
      argumentOf(scope.planning, slot, conditional.includes(slot) ? condition : undefined),
    ),
    // An open body would let the model set a fixed or hidden field by its own name.
    additional:
      entry.only || slots.some(({ fixed, hidden }) => fixed ?? hidden)
        ? undefined
        : spread?.object.additional || undefined,
  };
  const isUpdate = editing !== undefined || /^(?:PUT|PATCH)$/.test(source.method);
  const bound: BoundOperation = {
    source,
    data: {
      api: source.api,
      method: source.method,
      path: source.path,
      baseUrl: ownServer(scope.planning, source),
      fallbacks: fallbacksOf(scope, shown, Boolean(entry.mergeFrom)),
      parameters: parameters.length > 0 ? parameters : undefined,
      body: body && { ...body, key },
      readOnlyFields: isUpdate
        ? readOnlyFieldsOf(source, slots, edit?.read?.reply, schemas)
        : undefined,
      accept: isPlainJson ? undefined : mediaTypes,
      replyHeaders: replyHeaders.length > 0 ? replyHeaders : undefined,
      security: settings?.auth ? undefined : source.security,
      clientScopes: settings?.auth ? undefined : source.clientScopes,
      effect,
      idempotencyKey: entry.idempotent === undefined ? idempotencyKeyOf(shown) : undefined,
      ...valuesOf(OPERATION_KEYS, entry),
      envelope: envelope ?? (isOwnData ? false : undefined),
      exactText: keepsText(scope.planning, source, entry) || undefined,
      poll: entry.poll === true ? {} : entry.poll,
      paging,
      decode: entry.decode ? planDecode(scope, entry.decode, reply, removed) : undefined,
      select: entry.handler ? undefined : entry.select,
    },
    input,
    ...bodySchemas,
    bodyNeeds: needed.length > 0 && !body?.textArgument ? needed : undefined,
    curated: curated.length > 0 ? curated.map(originOf) : undefined,
    origins: Object.fromEntries(shown.map((slot) => [slot.name, originOf(slot)])),
    reply,
    edit,
    merges,
    dictionaries: planDictionaries(scope, entry.args ?? {}, shown, (dictionary) =>
      bindOperation(scope.withoutHistory(), dictionary, { readOnly: true }),
    ),
  };
  if (!isUpdate && isPlainCreate(bound, entry)) bound.data.creates = true;
  return bound;
}

/** Not where the record travels in the query, or the entry places a body or its fields itself. */
function takesImpliedBody(
  { api, settings }: Planning,
  operation: ApiOperation,
  entry: ToolEntry,
): boolean {
  const { impliedBody, parameters } = operation;
  // A framework that wants a type even for no body names one in its spec for that reason.
  if (!impliedBody || !api || settings.get(operation.api)?.quirks?.typesEmptyBody) return false;
  const isInQuery = parameters.some((it) => it.in === "query") && updateOf(api, operation);
  const isPlaced = Object.values(entry.args ?? {}).some((it) => it.in === "body");
  const isNameTaken = parameters.some(({ name }) => name === "body");
  return !(
    isInQuery ||
    isPlaced ||
    isNameTaken ||
    entry.mergeFrom ||
    entry.handler ||
    isReadOnly(operation, entry)
  );
}

function parameterOf(
  { place, wireName: name, name: argument, parameter, fixed, hidden }: Slot,
  source: ApiOperation,
): Parameter[] {
  if (place === "body" || name === undefined) return [];
  if (hidden && !fixed) return [{ name, in: place, hidden }];
  const { style, explode, allowReserved, mediaType } = parameter ?? {};
  const filledBy = fixed ?? { argument: argument === name ? undefined : argument };
  const encoded = (!fixed && parameter && asksForEncoding(parameter, source)) || undefined;
  return [{ name, in: place, ...filledBy, style, explode, allowReserved, mediaType, encoded }];
}

function argumentOf(
  planning: Planning,
  slot: Slot & { name: string },
  condition: string | undefined,
): Property {
  const notes = [
    /[^ -~]/.test(slot.wireName ?? "") ? `${slot.wireName}.` : "",
    condition ?? "",
  ].filter(Boolean);
  if (notes.length === 0) return { name: slot.name, schema: slot.schema, required: slot.required };
  const description = [resolve(slot.schema, planning.schemas).description ?? "", ...notes]
    .join(" ")
    .trim();
  return {
    name: slot.name,
    schema: { ...slot.schema, description },
    required: slot.required && condition === undefined,
  };
}

function planBody(
  source: ApiOperation,
  { slots, spread }: Slots,
  overridden: Overridden,
): BodyParts {
  const fields = slots.filter(({ place, isAlternative }) => place === "body" && !isAlternative);
  const textArgument = slots.find(({ isAlternative }) => isAlternative)?.name;
  if (!source.body && fields.length === 0) return { conditional: [] };
  const {
    mediaType = "application/json",
    encoding,
    schema,
    order,
    xml,
    verbatim,
    root,
  } = source.body ?? {};
  const pathOf = ({ wireName }: Slot): string[] => (wireName === undefined ? [] : [wireName]);
  const fixedFields = fields.flatMap((slot) =>
    slot.fixed ? [{ path: pathOf(slot), value: slot.fixed.value }] : [],
  );
  const fixed = [...fixedFields, ...overridden.nestedFixed];
  const required = source.body?.required !== false || fixedFields.length > 0;
  const aliases = fields.flatMap(({ name, wireName, fixed: isFixed, hidden }) =>
    name !== undefined && wireName !== undefined && name !== wireName && !isFixed && !hidden
      ? [[name, wireName] as const]
      : [],
  );
  const body = {
    mediaType,
    required: required || undefined,
    argument: fields.find(({ wireName }) => wireName === undefined)?.name,
    textArgument,
    verbatim,
    root,
    xml,
    order,
    aliases: aliases.length > 0 ? Object.fromEntries(aliases) : undefined,
    fixed: fixed.length > 0 ? fixed : undefined,
    encoding: mediaKind(mediaType) === "json" ? undefined : encoding,
  };
  if (!spread || !schema) return { body, conditional: [] };

  const conditional = required && !textArgument ? [] : fields.filter((slot) => slot.required);
  const { properties } = spread.object;
  const isUntouched =
    conditional.length === 0 &&
    fields.length === properties.length &&
    fields.every((slot, index) => {
      const property = properties[index];
      return (
        slot.name === property?.name &&
        slot.schema === property?.schema &&
        slot.required === property.required &&
        !slot.fixed &&
        !slot.hidden
      );
    });
  return {
    body,
    conditional,
    inputIncludes: schema.kind === "ref" && spread.exact && isUntouched ? schema.name : undefined,
    bodyRules:
      !spread.exact && !overridden.bodyRulesChanged
        ? schema
        : requiredRule(conditional, schema.pointer),
  };
}

function requiredRule(fields: Slot[], pointer: string): Schema | undefined {
  if (fields.length === 0) return undefined;
  const properties = fields.map(({ wireName = "" }): Property => ({
    name: wireName,
    schema: { kind: "any", pointer },
    required: true,
  }));
  return { kind: "object", pointer, properties };
}

/** Absent where the runtime's default for the method is right. */
function effectOf(source: ApiOperation, entry: ToolEntry): Operation["effect"] {
  const effect = isReadOnly(source, entry) ? "read" : entry.idempotent ? "idempotent" : "write";
  return effect === defaultEffect(source.method) ? undefined : effect;
}

/** A key with a fallback is the same for different calls, so it does not count. */
function idempotencyKeyOf(slots: (Slot & { name: string })[]): string | undefined {
  const isKey = ({ place, wireName = "", fallback }: Slot): boolean =>
    place !== "path" &&
    fallback === undefined &&
    /idempoten\w*?[-_]?(?:key|token|id)$/i.test(wireName);
  return slots.find(isKey)?.name;
}

/** When the manifest overrides the base URL, no operation may keep an absolute one from the spec. */
function ownServer(
  { api, settings }: Planning,
  { api: name, baseUrl }: ApiOperation,
): string | undefined {
  const isRedirected = settings.get(name)?.baseUrl !== apiNamed(api, name)?.baseUrl;
  return isRedirected && !baseUrl?.startsWith("/") ? undefined : baseUrl;
}
