import type { Auth, Dates, Envelope, HeaderSource } from "../../contract/api-settings.js";
import type { Report } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument, SchemaObject } from "../openapi/document.js";
import type { Source } from "../openapi/source.js";

/** The ways in which one framework's specs differ from what its services do on the wire. */
export interface Dialect<PresetName extends string = string> {
  /** The framework's name, as messages write it. */
  title: string;
  /** The values that `api.envelope` may name. Naming one also selects the dialect. */
  presets: Record<PresetName, Preset>;
  /** The keys of `api.repairs`. */
  repairNames: readonly string[];
  /** A phrase that says why the source seems to be in this dialect, or undefined if it does not. */
  detect(source: Source): string | undefined;
  detectEnvelope(document: OpenApiDocument): DetectedEnvelope<PresetName> | undefined;
  /** Returns a repaired copy of the document, and leaves the original as it is. */
  repair(document: OpenApiDocument, options: RepairOptions, report: Report): OpenApiDocument;
}

export interface RepairOptions {
  /** `false` switches a repair off. */
  repairs?: Record<string, boolean | undefined>;
  preset?: Preset;
}

/** What an admin scaffold does on the wire that its spec does not say. */
export interface Preset {
  envelope: Envelope;
  dates?: Dates;
  headers?: Record<string, HeaderSource>;
  /** How the token is sent. */
  auth?: Auth;
  /** Absent where the controllers declare all their paging parameters. */
  paging?: Paging;
}

export interface Paging {
  /** An operation pages when its reply, or the reply's data, has all of these fields. */
  replyFields: string[];
  /** Schemas of the query parameters that the scaffold reads, by name. */
  parameters: Record<string, SchemaObject>;
}

/** The fields of the wrapper that a service puts around its replies. */
export interface DetectedEnvelope<PresetName extends string = string> {
  field: string;
  /** The service's own error code, where `field` is only a flag. */
  code?: string;
  message?: string;
  data?: string;
  /** Its other fields that say nothing of the data, such as a timestamp. */
  ignore?: string[];
  /** The presets whose wrapper has this name and these fields. */
  presets: PresetName[];
  /** How many operations reply with it. */
  operations: number;
}
