import { isError, type Report } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { detectDialect, dialectNameOf, presetOf } from "../../compiler/dialects/dialect.js";
import { DIALECTS, readSource } from "../project/frameworks.js";
import type { PresetName } from "../../compiler/dialects/names.js";
import { readOverlays } from "../../compiler/openapi/overlay/read.js";
import type { ReadOptions } from "../../compiler/openapi/source.js";
import { located } from "../project/load.js";
import { printJson, saveJson } from "../terminal.js";

export interface OpenApiOptions extends Pick<ReadOptions, "group" | "headers" | "allowRemoteRefs"> {
  out?: string;
  overlay?: string[];
  envelope?: PresetName;
  verbose?: boolean;
}

/** Prints any source as one OpenAPI 3.1 document, with every repair applied. */
export async function run(from: string, options: OpenApiOptions = {}): Promise<number> {
  const source = await readSource(from, {
    ...options,
    cwd: process.cwd(),
    overlays: await readOverlays(options.overlay, process.cwd()),
    allGroups: options.group === undefined,
  });

  const diagnostics = [...source.diagnostics];
  const report: Report = (diagnostic) => diagnostics.push(located(diagnostic, source));
  const settings = { envelope: options.envelope };
  const dialect = dialectNameOf(settings, DIALECTS) ?? detectDialect(source, DIALECTS)?.name;
  const document = dialect
    ? DIALECTS[dialect].repair(source.document, { preset: presetOf(settings, DIALECTS) }, report)
    : source.document;
  // Once printed, the document is all that is left to say where the service was found.
  if (source.baseUrl !== undefined) document.servers = [{ url: source.baseUrl }];

  process.stderr.write(formatDiagnostics(diagnostics, options));
  if (diagnostics.some(isError)) return 1;
  if (options.out === undefined) printJson(document);
  else saveJson(options.out, document, "--out");
  return 0;
}
