import { valueAtPointer } from "../../base/json.js";
import type { Auth, Dates, Envelope, HeaderSource, Quirks } from "../../contract/api-settings.js";
import type { Report } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument, SchemaObject } from "../openapi/document.js";
import type { Source } from "../openapi/source.js";
import { walk } from "../openapi/walk.js";
import { DIALECT_NAMES, type DialectName, type PresetName } from "./names.js";

/** The ways in which one framework's specs differ from what its services do on the wire. */
export interface Dialect {
  /** The framework's name, as messages write it. */
  title: string;
  presets: Presets;
  /** What the runtime must know of the framework. */
  quirks: Quirks;
  /** It labels any string as text, although handlers put JSON in them. */
  stringsMayBeJson?: boolean;
  /** A phrase that says why the source seems to be in this dialect, or undefined if it does not. */
  detect(source: Source): string | undefined;
  /** Returns a repaired copy of the document, and leaves the original as it is. */
  repair(document: OpenApiDocument, options: RepairOptions, report: Report): OpenApiDocument;
}

/** The dialects that a command hands to the compiler. */
export type Dialects = Partial<Record<DialectName, Dialect>>;
export type Presets = Partial<Record<PresetName, Preset>>;

export interface RepairOptions {
  /** `false` switches a repair off. */
  repairs?: Record<string, boolean | undefined>;
  preset?: Preset;
}

/** What an admin scaffold does on the wire that its spec does not say. */
export interface Preset {
  envelope: Envelope;
  /** How a spec shows its wrapper. `opaque` names a wrapper that is a map, and so shows no fields. */
  wrapper: { name: RegExp; fields: string[]; opaque?: string };
  dates?: Dates;
  headers?: Record<string, HeaderSource>;
  /** How the token is sent. */
  auth?: Auth;
  /** Absent where the controllers declare all their paging parameters. */
  paging?: PresetPaging;
}

export interface PresetPaging {
  /** An operation pages when its reply, or the reply's data, has all of these fields. */
  replyFields: string[];
  /** Schemas of the query parameters that the scaffold reads, by name. */
  parameters: Record<string, SchemaObject>;
}

/** What a manifest says of an API's dialect. `envelope` counts only where it names a preset. */
export interface DialectSettings extends Pick<RepairOptions, "repairs"> {
  dialect?: DialectName;
  envelope?: PresetName | object | false;
  dates?: Dates;
}

export function presetsOf(dialects: Dialects): Presets {
  return Object.assign({}, ...Object.values(dialects).map(({ presets }) => presets)) as Presets;
}

export function presetOf({ envelope }: DialectSettings, dialects: Dialects): Preset | undefined {
  return typeof envelope === "string" ? presetsOf(dialects)[envelope] : undefined;
}

/** The dialect that the settings name, or else that of their preset. */
export function dialectNameOf(
  { dialect, envelope }: DialectSettings,
  dialects: Dialects,
): DialectName | undefined {
  if (dialect !== undefined || typeof envelope !== "string") return dialect;
  return DIALECT_NAMES.find((name) => dialects[name]?.presets[envelope]);
}

export function dialectOf(settings: DialectSettings, dialects: Dialects): Dialect | undefined {
  const name = dialectNameOf(settings, dialects);
  return name && dialects[name];
}

/** The dialect that a source seems to be in. What its reader found out comes first. */
export function detectDialect(
  source: Source,
  dialects: Dialects,
): { name: DialectName; evidence: string } | undefined {
  for (const name of DIALECT_NAMES) {
    const evidence = source.dialectEvidence?.[name] ?? dialects[name]?.detect(source);
    if (evidence !== undefined) return { name, evidence };
  }
  return undefined;
}

/**
 * The stage between reading and lowering. It never changes `document`, and returns it without
 * making a copy when there is nothing to do.
 */
export function applyDialect(
  document: OpenApiDocument,
  settings: DialectSettings,
  dialects: Dialects,
  report: Report,
): OpenApiDocument {
  const preset = presetOf(settings, dialects);
  const dated = overruleAssumedDates(document, { manifest: settings.dates, preset: preset?.dates });
  const options = { repairs: settings.repairs, preset };
  return dialectOf(settings, dialects)?.repair(dated, options, report) ?? dated;
}

/**
 * Where Java source sets no date format, the reader assumes the framework's and lists, in
 * `x-date-assumed`, the settings that may overrule it. A starter in a jar often changes the format
 * unseen, and then the manifest or a preset knows better.
 * The document is copied only if a schema changes.
 */
export function overruleAssumedDates(
  document: OpenApiDocument,
  stated: { manifest?: Dates; preset?: Dates },
): OpenApiDocument {
  // A format that the source states outranks the preset's.
  const hasOwnFormat = document["x-dates"]?.format !== undefined;
  const dates = { ...(hasOwnFormat ? {} : stated.preset), ...stated.manifest };
  if (Object.keys(dates).length === 0) return document;

  const overrules = (schema: SchemaObject, key: keyof Dates): boolean =>
    dates[key] !== undefined && [schema["x-date-assumed"]].flat().includes(key);
  let copy: OpenApiDocument | undefined;
  walk(document, {
    schema(schema, pointer) {
      const losesFormat = overrules(schema, "format") || overrules(schema, "queryFormat");
      if (!losesFormat && !overrules(schema, "zone")) return;
      const copied = valueAtPointer((copy ??= structuredClone(document)), pointer) as SchemaObject;
      if (losesFormat) delete copied["x-date-format"];
      delete copied["x-date-zone"];
    },
  });
  return copy ?? document;
}
