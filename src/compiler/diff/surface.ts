import * as z from "zod";
import { sortedRecord } from "../../base/order.js";
import type { PreviousBindings, Section } from "../plan/server.js";
import { Shape, ShapeFields } from "./shape.js";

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
  /** The ways to sign in that it accepts. Absent when it needs no credential. */
  credentials: texts,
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
  /** Its other settings, which are compared as text. */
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

/** A lock of an earlier release lacks some facts, and their absence there must not read as a change. */
export const isComplete = (surface: Surface): boolean => surface.settings !== undefined;

export function recordsIn(surface: Surface | undefined): CapabilityRecord[] {
  return SECTIONS.flatMap((section) => Object.values(surface?.[section] ?? {}));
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
