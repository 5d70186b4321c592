import { hash } from "node:crypto";
import { stringify } from "lossless-json";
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
import { apisOf, defaultEffect, isSafeMethod } from "../../wire/apis.js";
import { apiPath } from "../manifest/manifest.js";
import {
  type CapabilityPlan,
  readsBefore,
  type BoundOperation,
  type PromptPlan,
  type ResourcePlan,
  type Server,
  type ToolPlan,
} from "../plan/server.js";
import type { ApiReply } from "../api/api.js";
import { mediaKind } from "../api/media-type.js";
import type { Schema } from "../api/schema/schema.js";
import { sortedRecord } from "../../base/order.js";
import { type Shape, ShapeRecorder } from "./shape.js";
import { ASKS, type CapabilityRecord, type OperationRecord, type Surface } from "./surface.js";
import type { RedactEntry, Redaction } from "../../contract/catalog.js";
import { ruleOf } from "../../wire/field-names.js";
import { memoize } from "../../base/lazy.js";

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
      ...(server.builtins ?? []).map((name): Setting => [`builtins.${name}`, "listed"]),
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
      : [[prefix + key, typeof value === "string" ? value : (stringify(value) ?? "")]],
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
    ...asSettings((envelope && envelope.errors) || {}, `${prefix}envelope.errors.`),
    ...asSettings(signIn, `${prefix}auth.`),
    // A client's secret is sent there.
    ...Object.entries(api.schemes ?? {}).flatMap(([key, scheme]) =>
      "tokenUrl" in scheme
        ? asSettings({ tokenUrl: scheme.tokenUrl }, `${prefix}schemes.${key}.`)
        : [],
    ),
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
  const needsCredential = schemes.length > 0 && schemes.every((each) => each.length > 0);
  return {
    route,
    operationId,
    summary: digest(summary),
    method: origin?.method,
    permissions,
    credentials: needsCredential
      ? schemes.map((each) => each.toSorted().join(" and ")).sort()
      : undefined,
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

/** What decides where a call goes and what it does, and no argument shows. */
function recordRequest({ source, data, edit }: BoundOperation): Setting[] {
  const writes = (data.effect ?? defaultEffect(source.method)) !== "read";
  const settings = {
    "its own server": data.baseUrl,
    "mergeFrom.ifMatch": edit?.data.ifMatch,
    "effect, as its source shows it,":
      isSafeMethod(source.method) && source.evidence?.effect === "write" ? "write" : undefined,
  };
  const fallbacks = (writes && data.fallbacks) || {};
  return [...asSettings(settings, ""), ...asSettings(fallbacks, "the fallback of ")];
}

function recordListing(capability: Capability): Partial<CapabilityRecord> {
  const access = "listing" in capability ? capability.listing : capability;
  const { operation, handler } = capability;
  const settings = [
    ...recordKeys(valuesOf({ ...ENTRY_KEYS, ...TOOL_KEYS }, access)),
    ...recordKeys(valuesOf(OPERATION_KEYS, operation?.data ?? handler ?? {})),
    ...(operation ? recordRequest(operation) : []),
    ...asSettings({ file: "file" in capability ? capability.file : undefined }, ""),
  ];
  const shared = {
    writes: hidesWrite(capability) || undefined,
    reveal: access.reveal,
    allowBinary: access.allowBinary,
    allowMasks: ("allowMasks" in access && access.allowMasks) || undefined,
    scopes: access.scopes,
    tags: access.tags,
    select: operation?.data.select,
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
