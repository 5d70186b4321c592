import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Diagnostic, fail, isError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { detectDialect, dialectNameOf, presetOf } from "../../compiler/dialects/dialect.js";
import { DIALECTS, readSource } from "../project/frameworks.js";
import { PRESET_NAMES, type PresetName } from "../../compiler/dialects/names.js";
import { readOverlays } from "../../compiler/openapi/overlay/read.js";
import { parseHeaders } from "../flags.js";

export interface OpenApiOptions {
  out?: string;
  group?: string;
  overlay?: string[];
  header?: string[];
  allowRemoteRefs?: boolean;
  envelope?: string;
  verbose?: boolean;
}

/** Prints any source as one OpenAPI 3.1 document, with every repair applied. */
export async function run(from: string, options: OpenApiOptions = {}): Promise<number> {
  const preset = options.envelope === undefined ? undefined : presetNamed(options.envelope);
  const source = await readSource(from, {
    cwd: process.cwd(),
    headers: parseHeaders(options.header),
    overlays: await readOverlays(options.overlay, process.cwd()),
    group: options.group,
    allGroups: options.group === undefined,
    allowRemoteRefs: options.allowRemoteRefs,
  });

  const diagnostics = [...source.diagnostics];
  const report = (diagnostic: Diagnostic): void => {
    const pointer = diagnostic.location?.pointer;
    diagnostics.push(
      pointer === undefined ? diagnostic : { ...diagnostic, location: source.locate(pointer) },
    );
  };
  const settings = { envelope: preset };
  const dialect = dialectNameOf(settings, DIALECTS) ?? detectDialect(source, DIALECTS)?.name;
  const document = dialect
    ? DIALECTS[dialect].repair(source.document, { preset: presetOf(settings, DIALECTS) }, report)
    : source.document;
  // Once printed, the document is all that is left to say where the service was found.
  if (source.baseUrl !== undefined) document.servers = [{ url: source.baseUrl }];

  process.stderr.write(formatDiagnostics(diagnostics, options));
  if (diagnostics.some(isError)) return 1;
  const text = `${JSON.stringify(document, null, 2)}\n`;
  if (options.out === undefined)
    await new Promise((written) => process.stdout.write(text, written));
  else await save(options.out, text);
  return 0;
}

function presetNamed(name: string): PresetName {
  return (
    PRESET_NAMES.find((preset) => preset === name) ??
    fail({
      code: "unknown-preset",
      message: `There is no envelope preset named ${JSON.stringify(name)}.`,
      fix: `Use one of ${PRESET_NAMES.join(", ")}.`,
    })
  );
}

async function save(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  } catch (error) {
    fail(
      {
        code: "write-failed",
        message: `The document could not be written (${(error as NodeJS.ErrnoException).code}).`,
        fix: "Give --out the path of a file that you may write.",
        location: { file: path },
      },
      error,
    );
  }
}
