import { basename } from "node:path";
import { type Diagnostic, KilnError, throwOnErrors } from "../../diagnostics/diagnostic.js";
import {
  detectDialect,
  detectEnvelope,
  dialectOfPreset,
  DIALECTS,
  type EnvelopeShape,
  PRESETS,
} from "../../dialects/registry.js";
import type { FileMap } from "../../emit/file-map.js";
import { packageName } from "../../emit/project-files.js";
import type { ApiSection } from "../../manifest/api-section.js";
import { manifestOf } from "../../manifest/parse.js";
import type { Source } from "../../openapi/source.js";
import { assignOperations } from "../../plan/assign.js";
import { SNAPSHOT } from "../../write/paths.js";
import { snapshotFile } from "../../write/snapshot.js";
import { buildApi, type BuiltApi, loadSource } from "../project/load.js";
import { sourceFrom } from "../project/source-path.js";
import { credentialSettings, envelopeSetting, openQuestions } from "./draft-api.js";
import { datesQuestion, takesPlainDateTime } from "./draft-dates.js";
import type { Scaffolding, Seed } from "./options.js";

export interface Inspection extends BuiltApi {
  /** What a manifest for this source would say under `api`. */
  settings: ApiSection;
  /** An envelope that was noticed, and that no option settles. */
  envelope?: EnvelopeShape;
  /** Whether date-times go to a Spring service whose format for them is not known. */
  hasUnknownDates: boolean;
  files: FileMap;
}

/** Reads a source as `create` would. The wizard asks its questions from this. */
export async function inspectSource(from: string, options: Scaffolding): Promise<Inspection> {
  const { cwd, root, headers, group, allowRemoteRefs, envelope } = options;
  const source = await loadSource(from, { cwd, headers, group, allowRemoteRefs });
  const files = snapshotOf(root, source);
  const detected = detectDialect(source);
  const shape = envelope ? undefined : detectEnvelope(source.document);
  const settled = envelope ?? envelopeSetting(shape, options.envelopeSuccess);
  const dialect = detected?.name ?? dialectOfPreset(envelope);
  const { api, diagnostics } = buildApi(source, { dialect, envelope });
  if (detected) {
    diagnostics.push({
      severity: "info",
      code: `${detected.name}-detected`,
      message: `This looks like a ${DIALECTS[detected.name].title} service (${detected.evidence}), so mcp.yaml has \`dialect: ${detected.name}\`.`,
    });
  }
  const settings: ApiSection = {
    source: sourceFrom(root, from, cwd),
    baseUrl: options.baseUrl ?? api.baseUrl,
    group,
    dialect,
    envelope: settled,
    nullableTypes: dialect && true,
    exactText: api.operations.some(({ reply }) => reply.holds) || undefined,
    ...credentialSettings(api, { envelope }),
  };
  const hasDates = source.kind === "java" || api.dates || (envelope && PRESETS[envelope].dates);
  const hasUnknownDates = dialect === "spring" && !hasDates && takesPlainDateTime(api);
  const unsettled = settled ? undefined : shape;
  return { api, diagnostics, settings, envelope: unsettled, hasUnknownDates, files };
}

/** Drafts a manifest that gives every operation of a source a place. */
export async function seedFromSource(from: string, options: Scaffolding): Promise<Seed> {
  const inspection = await inspectSource(from, options);
  const { api, diagnostics, settings, envelope, files } = inspection;
  if (api.operations.length === 0) {
    const error: Diagnostic = {
      severity: "error",
      code: "no-operations",
      message: "This source has no operations, so there is nothing to serve.",
      fix: "Give a spec with `paths`. To write tools by hand, leave out --from.",
      location: { file: settings.source.includes("://") ? settings.source : from },
    };
    // The warnings may hold the cause, such as paths whose refs all dangle.
    throw new KilnError([...diagnostics, error]);
  }
  const report = (diagnostic: Diagnostic): void => {
    diagnostics.push(diagnostic);
  };
  const sections = assignOperations(api, options, report);
  throwOnErrors(diagnostics);
  if (sections.tools.length + sections.resources.length + sections.prompts.length === 0) {
    report({
      severity: "warning",
      code: "nothing-exposed",
      message: "Every operation is skipped, so the server offers nothing yet.",
      fix: "Move some from skip to tools in mcp.yaml.",
    });
  }
  const apiNotes = openQuestions(api, settings.baseUrl, envelope, report);
  if (inspection.hasUnknownDates) apiNotes.push(datesQuestion(report));
  const manifest = manifestOf({ name: serverName(options), api: settings, apiNotes, ...sections });
  return { manifest, api, files, diagnostics };
}

export function serverName({ name, root }: Scaffolding): string {
  return name ?? packageName(basename(root));
}

export function snapshotOf(root: string, source: Source): FileMap {
  const content = snapshotFile(root, source);
  return new Map(content === undefined ? [] : [[SNAPSHOT, { content, owner: "generated" }]]);
}
