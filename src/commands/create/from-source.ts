import { basename } from "node:path";
import { type Api, joinApis } from "../../compiler/api/api.js";
import { readOverlays } from "../../compiler/openapi/overlay/read.js";
import {
  type Diagnostic,
  KilnError,
  type Report,
  throwOnErrors,
} from "../../compiler/diagnostics/diagnostic.js";
import { detectDialect, dialectNameOf, presetOf } from "../../compiler/dialects/dialect.js";
import type { FileMap } from "../../compiler/emit/output.js";
import { DIALECTS, readSource } from "../project/frameworks.js";
import { packageName } from "../../compiler/emit/project-files.js";
import type { ApiSection } from "../../compiler/manifest/api-section.js";
import { manifestOf } from "../../compiler/manifest/parse.js";
import type { Source } from "../../compiler/openapi/source.js";
import { assignOperations } from "../../compiler/plan/assign.js";
import { snapshotPath } from "../../compiler/write/disk.js";
import { snapshotFile } from "../../compiler/write/snapshot.js";
import { attributedToApi, buildApi, type BuiltApi } from "../project/load.js";
import { sourceFrom } from "../project/source-path.js";
import {
  credentialSettings,
  envelopeSetting,
  openQuestions,
  takesPlainDateTime,
} from "./draft-api.js";
import type { ApiOptions, Scaffolding, Seed } from "./options.js";
import type { DetectedEnvelope } from "../../compiler/dialects/envelope.js";

export interface Inspection extends BuiltApi {
  /** What a manifest for this source would say under `api`. */
  settings: ApiSection;
  /** An envelope that was noticed, and that no option settles. */
  envelope?: DetectedEnvelope;
  /** Whether date-times go to a Spring service whose format for them is not known. */
  hasUnknownDates: boolean;
  files: FileMap;
}

/** Each API that the options name, with the options that apply to it. */
export function apisToRead(
  options: Scaffolding,
): [string | undefined, ApiOptions & { from: string }][] {
  const { from, envelope, envelopeSuccess, apis = {} } = options;
  const named = Object.entries(apis).map(([name, own]): [string, typeof own] => [
    name,
    (own.envelope ?? own.envelopeSuccess) ? own : { ...own, envelope, envelopeSuccess },
  ]);
  return from === undefined ? named : [[undefined, { ...options, from }], ...named];
}

/** Reads a source as `create` would. The wizard asks its questions from this. */
export async function inspectSource(
  own: ApiOptions & { from: string },
  { cwd, root, headers, allowRemoteRefs, perUser }: Scaffolding,
  name?: string,
): Promise<Inspection> {
  const { from, group, envelope } = own;
  const overlays = await readOverlays(own.overlays, cwd);
  const source = await readSource(from, { cwd, headers, group, allowRemoteRefs, overlays });
  const files = snapshotOf(root, source, name);
  const detected = detectDialect(source, DIALECTS);
  const dialect = dialectNameOf({ dialect: detected?.name, envelope }, DIALECTS);
  const { api, diagnostics } = buildApi(source, { dialect, envelope }, name);
  const settled = envelope ?? envelopeSetting(api.envelope, own.envelopeSuccess);
  if (detected) {
    diagnostics.push({
      severity: "info",
      code: `${detected.name}-detected`,
      message: `This looks like a ${DIALECTS[detected.name].title} service (${detected.evidence}), so mcp.yaml has \`dialect: ${detected.name}\`.`,
    });
  }
  const settings: ApiSection = {
    source: sourceFrom(root, from, cwd),
    overlays: own.overlays?.map((file) => sourceFrom(root, file, cwd)),
    baseUrl: own.baseUrl ?? api.baseUrl,
    group,
    dialect,
    envelope: settled,
    perUser: perUser || undefined,
    ...credentialSettings(api, { envelope }),
  };
  const hasDates = source.kind === "java" || api.dates || presetOf({ envelope }, DIALECTS)?.dates;
  const hasUnknownDates = dialect === "spring" && !hasDates && takesPlainDateTime(api);
  const unsettled = settled ? undefined : api.envelope;
  return { api, diagnostics, settings, envelope: unsettled, hasUnknownDates, files };
}

/** Drafts a manifest that gives every operation of the sources a place. */
export async function seedFromSources(options: Scaffolding): Promise<Seed> {
  const inspections: Inspection[] = [];
  for (const [name, own] of apisToRead(options))
    inspections.push(refuseEmpty(await inspectSource(own, options, name), own.from));
  const api = joinApis(inspections.map((each) => each.api)) as Api;
  const diagnostics = inspections.flatMap((each) => each.diagnostics);
  const report: Report = (diagnostic) => diagnostics.push(diagnostic);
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
  const apis = inspections.map(({ api: own, settings, envelope, hasUnknownDates }) => {
    const ask: Report = (question) => report(attributedToApi(own.name, question));
    const notes = openQuestions(own, settings.baseUrl, envelope, hasUnknownDates, ask);
    return { name: own.name, settings, notes };
  });
  const manifest = manifestOf({ name: serverName(options), apis, ...sections });
  const files = new Map(inspections.flatMap((each) => [...each.files]));
  return { manifest, api, files, diagnostics };
}

export function refuseEmpty(inspection: Inspection, from: string): Inspection {
  const { api, diagnostics, settings } = inspection;
  if (api.operations.length > 0) return inspection;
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

export function serverName({ name, root }: Scaffolding): string {
  return name ?? packageName(basename(root));
}

export function snapshotOf(root: string, source: Source, name?: string): FileMap {
  const content = snapshotFile(root, source);
  return new Map(
    content === undefined ? [] : [[snapshotPath(name), { content, owner: "generated" }]],
  );
}
