import type { SERVER_KEYS, ValuesOf } from "../../base/manifest-keys.js";
import type { ApiOperation } from "../api/api.js";
import type { NamedSchemas, ObjectSchema, Schema } from "../api/schema/schema.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Section } from "../manifest/manifest.js";
import type { ApiSettings, Envelope } from "../../contract/api-settings.js";
import type { Access, TextArgument, ToolListing, Redaction } from "../../contract/catalog.js";
import type { Body, Dictionary, Operation, RecordRead } from "../../contract/operation.js";
import { isCodeTool } from "../../conventions/builtins.js";
import type { EditShape } from "../../wire/request/merge.js";
import type { Effects, Evidence, Inference } from "./inference.js";

export type { Section };

/** An operation with the manifest's overrides applied. */
export interface BoundOperation {
  source: ApiOperation;
  /** The runtime's data for it, less the schemas. */
  data: Omit<Operation, "input" | "body" | "reply" | "edit" | "subject" | "dictionaries"> & {
    body?: Omit<Body, "rules">;
  };
  /** The arguments. Others are refused unless `additional` is a schema. */
  input: ObjectSchema;
  /** The named schema whose request properties all stand unchanged in `input`. */
  inputIncludes?: string;
  bodyRules?: Schema;
  /** The arguments that a body must have, where the spec lets the body itself be left out. */
  bodyNeeds?: string[];
  /** Where each argument goes, such as `query.asOf`, `body.name` or `body`. */
  origins: Record<string, string>;
  /** Where the arguments go that the manifest hides, fixes or narrows. */
  curated?: string[];
  /** After the envelope. Absent when the spec describes no JSON reply. */
  reply?: Schema;
  edit?: EditPlan;
  /** For an update: `yes` is merged, `no` goes as given, and `unknown` asks about a partial write. */
  merges?: Inference;
  subject?: Omit<RecordRead, "read"> & { read: BoundOperation };
  dictionaries?: DictionaryPlan[];
}

export interface DictionaryPlan extends Omit<Dictionary, "read"> {
  read: BoundOperation;
}

/** The reads that are made before an operation's own request. */
export function readsBefore({
  edit,
  subject,
  dictionaries = [],
}: BoundOperation): BoundOperation[] {
  return [...dictionaries, edit, subject].flatMap((each) => each?.read ?? []);
}

export interface EditPlan {
  read?: BoundOperation;
  /** The one that the read's reply comes in. */
  envelope?: Envelope;
  /** Fields that are left out are taken from the read. Otherwise it only shows what the write changed. */
  fills: boolean;
  data: EditShape;
}

export interface HandlerPlan {
  /** The user's file, relative to the project. */
  file: string;
  /** `reference` is how the manifest names each. */
  uses: (BoundOperation & { reference: string })[];
  output?: ObjectSchema;
  timeoutMs?: number;
}

export interface CapabilityPlan {
  name: string;
  /** How the manifest names the operation: a route or an operationId. */
  reference?: string;
  operation?: BoundOperation;
  handler?: HandlerPlan;
  /** Marks a resource or prompt whose operation turned out to write. */
  writes?: true;
  /** All of its arguments. */
  input: ObjectSchema;
}

export interface ToolPlan extends CapabilityPlan {
  listing: ToolListing;
  /** The tag it is filed under, and the stem of that tag's files. */
  group: { tag: string; file: string };
  pinned: boolean;
  effects: Effects;
  /** Applied to a handler's result. */
  select?: string[];
  merges?: Inference;
}

interface TextCapabilityPlan extends CapabilityPlan, Omit<Access, "writes"> {
  title?: string;
  description?: string;
  arguments: TextArgument[];
}

export interface ResourcePlan extends TextCapabilityPlan {
  uri: string;
  mimeType?: string;
  text?: string;
  file?: string;
}

export interface PromptPlan extends TextCapabilityPlan {
  messages: { role: "user" | "assistant"; template: string }[];
  embed: string[];
}

/** A server with every name and argument settled. Capabilities are sorted by name. */
export interface Server extends ValuesOf<typeof SERVER_KEYS> {
  name: string;
  version: string;
  instructions?: string;
  about?: string;
  api?: ApiSettings;
  apis?: Record<string, ApiSettings>;
  /** By the API's name, what shows the values of its envelope that mean success. */
  envelopeEvidence?: ReadonlyMap<string | undefined, Evidence | undefined>;
  /** By API, the envelope that its source shows, whatever the manifest states. */
  shownEnvelopes?: Map<string | undefined, Envelope | undefined>;
  redact?: Redaction;
  toolMode: "list" | "search";
  builtins?: string[];
  tools: ToolPlan[];
  resources: ResourcePlan[];
  prompts: PromptPlan[];
  /** Holds the operations that code may call. */
  code?: CapabilityPlan;
  schemas: NamedSchemas;
}

export function runsCode({ builtins = [] }: Server): boolean {
  return builtins.some(isCodeTool);
}

/** What a capability was bound to when the project was last generated. */
export interface PreviousBinding {
  route?: string;
  reference?: string;
  origins?: Record<string, string>;
  /** The route of each operationId in `uses`. */
  uses?: Record<string, string>;
}

export type PreviousBindings = Partial<Record<Section, Record<string, PreviousBinding>>>;

/** An error in the manifest that `generate --adopt` can settle. `diagnostic` is also in the plan's. */
export type Amendment = { section: Section; name: string; diagnostic: Diagnostic } & (
  | { kind: "collision"; alias: string; from: string }
  /** `reference` is the entry's operation or, with `inUses`, its `mergeFrom` or one of its `uses`. */
  | { kind: "vanished"; reference: string; inUses: boolean }
  /** An operationId now names another route than `route`, which the lock recorded. */
  | { kind: "rebound"; reference: string; route: string; inUses: boolean }
);

export interface Plan {
  /** Leaves out the capabilities that have errors. */
  server: Server;
  /** Operations that the manifest neither names nor skips. */
  unassigned: ApiOperation[];
  /** Those that `skip` matches and nothing uses. */
  skipped: ApiOperation[];
  amendments: Amendment[];
  diagnostics: Diagnostic[];
}
