import type { Api } from "../../compiler/api/api.js";
import { lowerApi } from "../../compiler/api/lower.js";
import { apiVariable } from "../../conventions/variables.js";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import { applyDialect, presetsOf } from "../../compiler/dialects/dialect.js";
import type { ApiSection } from "../../compiler/manifest/api-section.js";
import type { Source } from "../../compiler/openapi/source.js";
import { detectEnvelope } from "../../compiler/dialects/envelope.js";
import { DIALECTS } from "./frameworks.js";

export interface BuiltApi {
  api: Api;
  /** The source's own, then those of repairing and lowering it. */
  diagnostics: Diagnostic[];
}

/** Runs the stages that follow reading: the dialect, then lowering. The source is left as it is. */
export function buildApi(
  source: Source,
  settings: Partial<ApiSection> = {},
  name?: string,
): BuiltApi {
  const diagnostics = [...source.diagnostics];
  const report = (diagnostic: Diagnostic): void => {
    diagnostics.push(located(attributedToApi(name, diagnostic), source));
  };
  const document = applyDialect(source.document, settings, DIALECTS, report);
  const envelope = detectEnvelope(source.document, presetsOf(DIALECTS));
  return { api: { ...lowerApi(document, source, report, name), envelope }, diagnostics };
}

/** Advice names the unnamed API's settings and variables, and those would not help a named one. */
export function attributedToApi(name: string | undefined, diagnostic: Diagnostic): Diagnostic {
  if (name === undefined) return diagnostic;
  const fix = diagnostic.fix
    ?.replace(/(?<=^|\s|`)api\.(?=[a-z])/g, `apis.${name}.`)
    .replace(/\bAPI_[A-Z_]+/g, (variable) => apiVariable(variable, name));
  return { ...diagnostic, message: `${name}: ${diagnostic.message}`, fix };
}

/** Finding a line costs a scan of the file, so it waits until the location is read. */
export function located(diagnostic: Diagnostic, source: Source): Diagnostic {
  const { pointer, file } = diagnostic.location ?? {};
  if (pointer === undefined || file !== undefined) return diagnostic;
  return {
    ...diagnostic,
    get location() {
      return source.locate(pointer);
    },
  };
}
