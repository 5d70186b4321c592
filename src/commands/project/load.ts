import type { Api } from "../../api/api.js";
import { lowerApi } from "../../api/lower.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { ApiSection } from "../../manifest/api-section.js";
import type { Source } from "../../openapi/source.js";
import { applySpringDialect } from "../../dialects/spring/dialect.js";
import { overruleAssumedDates } from "../../dialects/assumed-dates.js";
import { PRESETS } from "../../dialects/spring/presets.js";

export { readSource as loadSource } from "../../readers/read.js";

export interface BuiltApi {
  api: Api;
  /** The source's own, then those of repairing and lowering it. */
  diagnostics: Diagnostic[];
}

/** Applies the manifest's dialect to the source's document, in place, and lowers it. */
export function buildApi(source: Source, settings: Partial<ApiSection> = {}): BuiltApi {
  const diagnostics = [...source.diagnostics];
  const report = (diagnostic: Diagnostic): void => {
    diagnostics.push(located(diagnostic, source));
  };
  const preset = typeof settings.envelope === "string" ? settings.envelope : undefined;
  overruleAssumedDates(source.document, {
    manifest: settings.dates,
    preset: preset && PRESETS[preset].dates,
  });
  const document =
    settings.dialect === "spring" || preset
      ? applySpringDialect(
          source.document,
          { repairs: settings.repairs as Record<string, boolean>, preset },
          report,
        )
      : source.document;
  return { api: lowerApi(document, source, report), diagnostics };
}

/** Finding a line costs a scan of the file, so it waits until the location is read. */
function located(diagnostic: Diagnostic, source: Source): Diagnostic {
  const { pointer, file } = diagnostic.location ?? {};
  if (pointer === undefined || file !== undefined) return diagnostic;
  return {
    ...diagnostic,
    get location() {
      return source.locate(pointer);
    },
  };
}
