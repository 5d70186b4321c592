import type { Dates } from "../../contract/api-settings.js";
import type { Report } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../openapi/document.js";
import type { Source } from "../openapi/source.js";
import { overruleAssumedDates } from "./assumed-dates.js";
import type { DetectedEnvelope, Dialect, RepairOptions } from "./dialect.js";
import { spring } from "../../spring/dialect/spring.js";

/** Every dialect, by the name that `api.dialect` gives it. */
export const DIALECTS = { spring } satisfies Record<string, Dialect>;
export const PRESETS = { ...spring.presets };

export type DialectName = keyof typeof DIALECTS;
export type PresetName = keyof typeof PRESETS;
export type EnvelopeShape = DetectedEnvelope<PresetName>;

export const DIALECT_NAMES = Object.keys(DIALECTS) as DialectName[];
export const PRESET_NAMES = Object.keys(PRESETS) as PresetName[];
export const REPAIR_NAMES = Object.values(DIALECTS).flatMap(({ repairNames }) => repairNames);

/** The dialect that a source seems to be in. What its reader found out comes first. */
export function detectDialect(source: Source): { name: DialectName; evidence: string } | undefined {
  for (const name of DIALECT_NAMES) {
    const evidence = source.dialectEvidence?.[name] ?? DIALECTS[name].detect(source);
    if (evidence !== undefined) return { name, evidence };
  }
  return undefined;
}

/** Every dialect is asked, because a service in any language may wrap its replies. */
export function detectEnvelope(document: OpenApiDocument): EnvelopeShape | undefined {
  return Object.values(DIALECTS)
    .map((dialect) => dialect.detectEnvelope(document))
    .find(Boolean);
}

export function dialectOfPreset(preset: PresetName | undefined): DialectName | undefined {
  return preset && DIALECT_NAMES.find((name) => Object.hasOwn(DIALECTS[name].presets, preset));
}

export interface DialectSettings extends Pick<RepairOptions, "repairs"> {
  dialect?: DialectName;
  preset?: PresetName;
  dates?: Dates;
}

/**
 * The stage between reading and lowering. It never changes `document`, and returns it without
 * making a copy when there is nothing to do.
 */
export function applyDialect(
  document: OpenApiDocument,
  settings: DialectSettings,
  report: Report,
): OpenApiDocument {
  const name = settings.dialect ?? dialectOfPreset(settings.preset);
  const preset = settings.preset && PRESETS[settings.preset];
  const dated = overruleAssumedDates(document, { manifest: settings.dates, preset: preset?.dates });
  return name ? DIALECTS[name].repair(dated, { repairs: settings.repairs, preset }, report) : dated;
}
