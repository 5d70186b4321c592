import { hash } from "node:crypto";
import { stringify } from "lossless-json";
import * as z from "zod";
import {
  API_KEYS,
  ENTRY_KEYS,
  OPERATION_KEYS,
  REDACT_KEYS,
  SERVER_KEYS,
  TOOL_KEYS,
  valuesOf,
} from "../../base/manifest-keys.js";
import type { ApiSettings, Envelope } from "../../contract/api-settings.js";
import { apisOf, defaultEffect } from "../../wire/apis.js";
import { apiPath } from "../manifest/manifest.js";
import {
  type CapabilityPlan,
  readsBefore,
  type BoundOperation,
  type PreviousBindings,
  type PromptPlan,
  type ResourcePlan,
  type Section,
  type Server,
  type ToolPlan,
} from "../plan/server.js";
import type { ApiReply } from "../api/api.js";
import { mediaKind } from "../api/media-type.js";
import type { Schema } from "../api/schema/schema.js";
import { sortedBy } from "../../base/order.js";
import { Shape, ShapeFields, ShapeRecorder } from "./shape.js";
import type { RedactEntry, Redaction } from "../../contract/redaction.js";
import { ruleOf } from "../../wire/field-names.js";
import { memoize } from "../../base/lazy.js";

export const SECTIONS: readonly Section[] = ["tools", "resources", "prompts"];

/** The `edit` of an update that has no read to be merged with. */
export const ASKS = "asks about a partial write";

const text = z.string().optional();
const texts = z.array(z.string()).optional();
const namedTexts = z.record(z.string(), z.string());
const flag = z.boolean().optional();

const Argument: z.ZodType<Shape & { from?: string; description?: string }> = ShapeFields.extend({
  from: text,
  description: text,
});

/** The fields that let an operation be recognised after it has moved, and its reply. */
const OperationRecord = z.object({
  route: z.string(),
  operationId: text,
  summary: text,
  /** The Java or Kotlin method that serves it. */
  method: text,
  permissions: texts,
  /** It is called with a credential. */
  secured: flag,
  /** Absent for a read. An `idempotent` write may be sent again. */
  effect: text,
  /** The entry's own envelope, which takes the place of its API's. */
  envelope: text,
  /** The values that the model cannot change, by where they go. */
  fixed: namedTexts.optional(),
  /** Where the arguments go that the manifest hides, fixes or narrows. Only a read records them. */
  curated: texts,
  /** A digest of how the request is laid out. */
  request: text,
  reply: Shape.optional(),
  /** Where the reply is known not to be JSON: `text`, `binary` or `empty`. */
  replyKind: text,
});

const CapabilityRecord = z.object({
  operation: OperationRecord.optional(),
  reference: text,
  handler: text,
  uses: z.record(z.string(), OperationRecord.extend({ input: Shape })).optional(),
  uri: text,
  mimeType: text,
  readOnly: flag,
  /** It is offered as a read, and the source shows that it writes. */
  writes: flag,
  destructive: flag,
  confirm: flag,
  /** The arguments that make it ask, as `path` or `path = value`. */
  confirmWhen: texts,
  /** How an update keeps the fields that a call leaves out. */
  edit: text,
  reveal: texts,
  allowBinary: flag,
  allowMasks: flag,
  pinned: flag,
  scopes: texts,
  tags: texts,
  select: texts,
  /** Its other keys that the runtime reads. */
  settings: namedTexts.optional(),
  /** These two are digests, which show a change without storing the text. */
  description: text,
  content: text,
  arguments: z.record(z.string(), Argument),
  otherArguments: Shape.optional(),
  bodyRules: Shape.optional(),
  output: Shape.optional(),
});

const Capabilities = z.record(z.string(), CapabilityRecord);

/** What agents and handlers can see of a server. */
export const Surface = z.object({
  toolMode: text,
  /** What concerns every entry, by the manifest's key. Earlier releases did not record it. */
  settings: namedTexts.optional(),
  redact: z
    .object({
      /** These two hold the names and patterns that are masked. */
      logs: texts,
      everywhere: texts,
      /** The style of each field and detector in `everywhere`. */
      styles: namedTexts.optional(),
      reveal: texts,
      allowBinary: flag,
      described: namedTexts.optional(),
    })
    .optional(),
  /** It was recorded before permissions were. */
  lacksPermissions: flag,
  /** The manifest's own `uses`, as one handler that stands for all the code. */
  code: CapabilityRecord.optional(),
  tools: Capabilities,
  resources: Capabilities,
  prompts: Capabilities,
  schemas: z.record(z.string(), Shape),
});

export type Surface = z.infer<typeof Surface>;
export type CapabilityRecord = z.infer<typeof CapabilityRecord>;
export type OperationRecord = z.infer<typeof OperationRecord>;

type Setting = [key: string, value: string];
type Capability = ToolPlan | ResourcePlan | PromptPlan;

interface Recording {
  shapes: ShapeRecorder;
  apis: Map<string | undefined, ApiSettings>;
}

export function surfaceOf(server: Server): Surface {
  const recording = { shapes: new ShapeRecorder(server.schemas), apis: new Map(apisOf(server)) };
  const section = (capabilities: Capability[]): Record<string, CapabilityRecord> =>
    sortedRecord(
      capabilities.map((each) => [
        each.name,
        recordCapability(each, recording, recordListing(each)),
      ]),
    );
  return {
    toolMode: server.toolMode,
    settings: Object.fromEntries([
      ...apisOf(server).flatMap(([name, api]) =>
        recordApi(name, api, server.shownEnvelopes?.get(name)),
      ),
      ...recordKeys(valuesOf(SERVER_KEYS, server)),
      ...recordKeys(valuesOf(REDACT_KEYS, server.redact ?? {}), "redact."),
    ]),
    redact: server.redact && recordRedaction(server.redact),
    code: server.code && recordCapability(server.code, recording),
    tools: section(server.tools),
    resources: section(server.resources),
    prompts: section(server.prompts),
    schemas: recording.shapes.named(),
  };
}

export function previousBindings(surface: Surface): PreviousBindings {
  const bindings: PreviousBindings = {};
  for (const section of SECTIONS) {
    bindings[section] = sortedRecord(
      Object.entries(surface[section]).map(([name, record]) => [
        name,
        {
          route: record.operation?.route,
          reference: record.reference ?? record.operation?.route,
          origins: sortedRecord(
            Object.entries(record.arguments).flatMap(([argument, { from }]) =>
              from === undefined ? [] : [[argument, from]],
            ),
          ),
          uses: sortedRecord(
            Object.values(record.uses ?? {}).flatMap(({ operationId, route }) =>
              operationId === undefined ? [] : [[operationId, route]],
            ),
          ),
        },
      ]),
    );
  }
  return bindings;
}

export function digest(value: unknown): string | undefined {
  return value === undefined ? undefined : hash("sha256", JSON.stringify(value)).slice(0, 8);
}

const descriptionDigest = memoize((schema: Schema) => digest(schema.description));

/** The keys that have a record and a comparison of their own. */
const RECORDED_APART = ["logs", "everywhere", "reveal", "allowBinary", "allowMasks", "scopes"];

function recordKeys(values: object, prefix = ""): Setting[] {
  return asSettings(values, prefix).filter(
    ([key]) => !RECORDED_APART.includes(key.slice(prefix.length)),
  );
}

function asSettings(values: object, prefix: string): Setting[] {
  return Object.entries(values).flatMap(([key, value]): Setting[] =>
    value === undefined
      ? []
      : [[prefix + key, typeof value === "string" ? value : JSON.stringify(value)]],
  );
}

function recordApi(name: string | undefined, api: ApiSettings, shown?: Envelope): Setting[] {
  const { baseUrl, auth, headers = {}, envelope, dates } = api;
  const { type, ...signIn } = auth ?? {};
  const prefix = `${apiPath(name).join(".")}.`;
  const settings = {
    baseUrl,
    auth: type,
    envelope: envelope === undefined ? undefined : recordEnvelope(envelope),
    // An envelope that the manifest states goes wrong when the source changes its code.
    "envelope, as its source shows it,": shown?.success.length ? recordEnvelope(shown) : undefined,
    ...valuesOf(API_KEYS, api),
  };
  return [
    ...asSettings(settings, prefix),
    ...asSettings(signIn, `${prefix}auth.`),
    ...asSettings(dates ?? {}, `${prefix}dates.`),
    ...asSettings(headers, `${prefix}headers.`),
  ];
}

/** Only what decides whether a call succeeded. */
function recordEnvelope(envelope: Envelope | false): string {
  if (!envelope) return "false";
  const codes = envelope.success.map((code) => JSON.stringify(code)).sort();
  return `success when ${envelope.field} is ${codes.join(" or ") || "unknown"}`;
}

function recordRedaction(redaction: Redaction): Surface["redact"] {
  const { logs, everywhere, reveal, allowBinary, described } = redaction;
  const fields = (entry: RedactEntry): string[] => ruleOf(entry).fields;
  const styles = everywhere
    ?.map(ruleOf)
    .flatMap(({ fields: names, detect, style }) =>
      [...names, ...(detect ? [`detect: ${detect}`] : [])].map((name): [string, string] => [
        name,
        style,
      ]),
    );
  return {
    logs: logs?.flatMap(fields),
    everywhere: everywhere?.flatMap(fields),
    styles: styles && sortedRecord(styles),
    reveal,
    allowBinary: allowBinary || undefined,
    described,
  };
}

function recordCapability(
  capability: CapabilityPlan,
  recording: Recording,
  listing?: Partial<CapabilityRecord>,
): CapabilityRecord {
  const { shapes } = recording;
  const { operation, handler, input, reference } = capability;
  const others = [...(handler?.uses ?? []), ...(operation ? readsBefore(operation) : [])];
  const uses = others.map((used): [string, OperationRecord & { input: Shape }] => [
    used.source.route,
    { ...recordOperation(used, recording), input: shapes.shape(used.input) },
  ]);
  const origins = new Map(Object.entries(operation?.origins ?? {}));
  return {
    operation: operation && recordOperation(operation, recording),
    reference: reference === operation?.source.route ? undefined : reference,
    handler: handler?.file,
    uses: uses.length > 0 ? sortedRecord(uses) : undefined,
    ...listing,
    edit: operation?.edit?.fills
      ? `merged with ${operation.edit.read?.source.route}`
      : operation?.edit?.data.gaps && ASKS,
    arguments: sortedRecord(
      input.properties.map(({ name, schema, required }) => [
        name,
        {
          from: origins.get(name),
          required: required || undefined,
          description: descriptionDigest(schema),
          ...shapes.shape(schema),
        },
      ]),
    ),
    otherArguments: input.additional ? shapes.shape(input.additional) : undefined,
    bodyRules: operation?.bodyRules && shapes.shape(operation.bodyRules),
    output: handler?.output && shapes.shape(handler.output),
  };
}

function hidesWrite(capability: Capability): boolean {
  if ("listing" in capability && !capability.listing.definition.annotations.readOnlyHint)
    return false;
  const called = [capability.operation, ...(capability.handler?.uses ?? [])];
  return capability.writes ?? called.some((each) => each?.source.evidence?.effect === "write");
}

function recordOperation(operation: BoundOperation, { shapes, apis }: Recording): OperationRecord {
  const { route, operationId, summary, origin, permissions } = operation.source;
  const { parameters = [], body, envelope, security, baseUrl, fallbacks } = operation.data;
  // A plain parameter is already on record as an argument.
  const special = parameters.filter(
    (each) => (each.value ?? each.style ?? each.explode ?? each.mediaType) !== undefined,
  );
  const effect = operation.data.effect ?? defaultEffect(operation.source.method);
  const api = apis.get(operation.source.api);
  const schemes = operation.source.security ?? api?.security ?? (api?.auth ? [["auth"]] : []);
  return {
    route,
    operationId,
    summary: digest(summary),
    method: origin?.method,
    permissions,
    secured: (schemes.length > 0 && schemes.every((each) => each.length > 0)) || undefined,
    effect: effect === "read" ? undefined : effect,
    envelope: envelope === undefined ? undefined : recordEnvelope(envelope),
    fixed: fixedValuesOf(operation),
    curated: effect === "read" ? operation.curated : undefined,
    request: digest([
      special,
      body?.mediaType,
      body?.fixed,
      envelope,
      security,
      baseUrl,
      ...(fallbacks ? [fallbacks] : []),
      ...(body?.root ? [body.root] : []),
    ]),
    reply: operation.reply && shapes.shape(operation.reply),
    replyKind: replyKindOf(operation.source.reply),
  };
}

function fixedValuesOf({ data, curated }: BoundOperation): OperationRecord["fixed"] {
  const fixed = [
    ...(data.parameters ?? [])
      .map(({ in: place, name, value }) => ({ path: [place, name], value }))
      .filter(({ path }) => curated?.includes(path.join("."))),
    ...(data.body?.fixed ?? []).map(({ path, value }) => ({ path: ["body", ...path], value })),
  ].filter(({ value }) => value !== undefined);
  if (fixed.length === 0) return undefined;
  return sortedRecord(fixed.map(({ path, value }) => [path.join("."), stringify(value) ?? ""]));
}

function replyKindOf({ status, schema, mediaTypes }: ApiReply): string | undefined {
  if (schema) return undefined;
  if (status === 204) return "empty";
  const kinds = mediaTypes.filter((type) => !type.startsWith("*")).map(mediaKind);
  return kinds.includes("json") ? undefined : kinds[0];
}

function recordListing(capability: Capability): Partial<CapabilityRecord> {
  const access = "listing" in capability ? capability.listing : capability;
  const settings = recordKeys({
    ...valuesOf(OPERATION_KEYS, capability.operation?.data ?? capability.handler ?? {}),
    ...valuesOf({ ...ENTRY_KEYS, ...TOOL_KEYS }, access),
  });
  const shared = {
    writes: hidesWrite(capability) || undefined,
    reveal: access.reveal,
    allowBinary: access.allowBinary,
    allowMasks: ("allowMasks" in access && access.allowMasks) || undefined,
    scopes: access.scopes,
    tags: access.tags,
    select: capability.operation?.data.select,
    settings: settings.length > 0 ? sortedRecord(settings) : undefined,
  };
  if ("listing" in capability) {
    const { definition, confirm, confirmWhen } = capability.listing;
    return {
      ...shared,
      select: capability.select ?? shared.select,
      readOnly: definition.annotations.readOnlyHint || undefined,
      destructive: definition.annotations.destructiveHint || undefined,
      confirm: confirm || undefined,
      confirmWhen: confirmWhen?.flatMap(({ path, values }) =>
        values
          ? values.map((value) => `${path.join(".")} = ${JSON.stringify(value)}`)
          : path.join("."),
      ),
      pinned: capability.pinned || undefined,
      description: digest([definition.title, definition.description]),
    };
  }
  const description = digest([capability.title, capability.description]);
  if ("messages" in capability) {
    return { ...shared, description, content: digest([capability.messages, capability.embed]) };
  }
  const { uri, mimeType } = capability;
  const content = digest(capability.text ?? capability.file);
  return { ...shared, uri, mimeType, description, content };
}

function sortedRecord<T>(entries: [string, T][]): Record<string, T> {
  return Object.fromEntries(sortedBy(entries, ([key]) => key));
}
