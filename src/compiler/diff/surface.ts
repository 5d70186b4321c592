import { hash } from "node:crypto";
import { readsBefore } from "../plan/server.js";
import * as z from "zod";
import type { ApiReply } from "../api/api.js";
import { mediaKind } from "../api/media-type.js";
import type { Schema } from "../api/schema/schema.js";
import type {
  BoundOperation,
  PreviousBindings,
  PromptPlan,
  ResourcePlan,
  Section,
  Server,
  ToolPlan,
} from "../plan/server.js";
import { sortedBy } from "../../base/order.js";
import { Shape, ShapeFields, ShapeRecorder } from "./shape.js";
import { type RedactEntry, type Redaction, ruleOf } from "../../contract/redaction.js";
import { memoize } from "../../base/lazy.js";

export const SECTIONS: readonly Section[] = ["tools", "resources", "prompts"];

const text = z.string().optional();
const texts = z.array(z.string()).optional();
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
  pinned: flag,
  scopes: texts,
  tags: texts,
  select: texts,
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
  /** The names and patterns that are masked. */
  redact: z
    .object({
      logs: texts,
      everywhere: texts,
      described: z.record(z.string(), z.string()).optional(),
    })
    .optional(),
  /** It was recorded before permissions were. */
  lacksPermissions: flag,
  tools: Capabilities,
  resources: Capabilities,
  prompts: Capabilities,
  schemas: z.record(z.string(), Shape),
});

export type Surface = z.infer<typeof Surface>;
export type CapabilityRecord = z.infer<typeof CapabilityRecord>;
export type OperationRecord = z.infer<typeof OperationRecord>;

type Capability = ToolPlan | ResourcePlan | PromptPlan;

export function surfaceOf(server: Server): Surface {
  const shapes = new ShapeRecorder(server.schemas);
  const section = (capabilities: Capability[]): Record<string, CapabilityRecord> =>
    sortedRecord(capabilities.map((each) => [each.name, recordCapability(each, shapes)]));
  return {
    toolMode: server.toolMode,
    redact: server.redact && recordRedaction(server.redact),
    tools: section(server.tools),
    resources: section(server.resources),
    prompts: section(server.prompts),
    schemas: shapes.named(),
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

function recordRedaction({ logs, everywhere, described }: Redaction): Surface["redact"] {
  const fields = (entry: RedactEntry): string[] => ruleOf(entry).fields;
  return { logs: logs?.flatMap(fields), everywhere: everywhere?.flatMap(fields), described };
}

function recordCapability(capability: Capability, shapes: ShapeRecorder): CapabilityRecord {
  const { operation, handler, input, reference } = capability;
  const others = [...(handler?.uses ?? []), ...(operation ? readsBefore(operation) : [])];
  const uses = others.map((used): [string, OperationRecord & { input: Shape }] => [
    used.source.route,
    { ...recordOperation(used, shapes), input: shapes.shape(used.input) },
  ]);
  const origins = new Map(Object.entries(operation?.origins ?? {}));
  return {
    operation: operation && recordOperation(operation, shapes),
    reference: reference === operation?.source.route ? undefined : reference,
    handler: handler?.file,
    uses: uses.length > 0 ? sortedRecord(uses) : undefined,
    ...recordListing(capability),
    writes: hidesWrite(capability) || undefined,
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

function recordOperation(operation: BoundOperation, shapes: ShapeRecorder): OperationRecord {
  const { route, operationId, summary, origin, permissions } = operation.source;
  const { parameters = [], body, envelope, security, baseUrl, fallbacks } = operation.data;
  // A plain parameter is already on record as an argument.
  const special = parameters.filter(
    (each) => (each.value ?? each.style ?? each.explode ?? each.mediaType) !== undefined,
  );
  return {
    route,
    operationId,
    summary: digest(summary),
    method: origin?.method,
    permissions,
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

function replyKindOf({ status, schema, mediaTypes }: ApiReply): string | undefined {
  if (schema) return undefined;
  if (status === 204) return "empty";
  const kinds = mediaTypes.filter((type) => !type.startsWith("*")).map(mediaKind);
  return kinds.includes("json") ? undefined : kinds[0];
}

function recordListing(capability: Capability): Partial<CapabilityRecord> {
  const access = "listing" in capability ? capability.listing : capability;
  const shared = {
    scopes: access.scopes,
    tags: access.tags,
    select: capability.operation?.data.select,
  };
  if ("listing" in capability) {
    const { definition, confirm } = capability.listing;
    return {
      ...shared,
      select: capability.select ?? shared.select,
      readOnly: definition.annotations.readOnlyHint || undefined,
      destructive: definition.annotations.destructiveHint || undefined,
      confirm: confirm || undefined,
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
