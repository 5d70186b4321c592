import { SERVER_KEYS, valuesOf } from "../../base/manifest-keys.js";
import { type Api, apiNamed } from "../api/api.js";
import { apisOf } from "../../wire/apis.js";
import { applyRules } from "./rules.js";
import { SchemaLowerer } from "../api/schema/lower.js";
import { asRoute, hasId, parseSelector, selectorsOf } from "../api/selector.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { API_NAME, type ToolEntry } from "../manifest/manifest.js";
import type { ParsedManifest } from "../manifest/parse.js";
import { nearest } from "../../base/nearest.js";
import { chooseToolMode } from "../../conventions/builtins.js";
import { pointerKeys } from "../../base/json.js";
import { someOf } from "../../base/plural.js";
import { groupBy, sortedBy } from "../../base/order.js";
import { aboutApi } from "./capabilities/describe.js";
import { planApiSettings, unusedSettingWarnings } from "./api-settings.js";
import { EntryScope, type Planning } from "./context.js";
import { addLookups } from "./lookups/lookups.js";
import { planRedaction } from "./masking/redaction.js";
import { planMaskedTools } from "./masking/tools.js";
import { groupFiles, groupTag } from "./naming/file-names.js";
import { planCodeUses } from "./capabilities/capability.js";
import { planPrompt } from "./capabilities/prompts.js";
import { planResource } from "./capabilities/resources.js";
import { Advertiser } from "./schema/advertise.js";
import type {
  CapabilityPlan,
  Plan,
  PreviousBindings,
  ResourcePlan,
  Section,
  ToolPlan,
} from "./server.js";
import { planSignIn } from "./sign-in.js";
import { planTool } from "./capabilities/tools.js";
import { uriShape } from "../../base/uri-template.js";
import { dialectOf, type Dialects, presetsOf } from "../dialects/dialect.js";
import { detectedEnvelope, envelopeEvidence } from "./envelope.js";

export interface PlanInput {
  manifest: ParsedManifest;
  api?: Api | undefined;
  /** What gives meaning to the manifest's `dialect` and presets. */
  dialects?: Dialects;
  previous?: PreviousBindings | undefined;
  /** Whether a file of the project exists. Without it, files are taken on trust. */
  hasFile?: ((path: string) => boolean) | undefined;
}

/** Settles what the server exposes. It reports every fault of the manifest, and throws for none. */
export function planServer(given: PlanInput): Plan {
  const input = { ...given, manifest: applyRules(given.manifest, given.api) };
  const { manifest } = input.manifest;
  const planning = startPlanning(input);
  const { settings, schemas } = planning;
  const handlerFiles = new Map<string, Section>();

  function planSection<Entry, Planned extends CapabilityPlan>(
    section: Section,
    entries: Record<string, Entry>,
    plan: (scope: EntryScope, entry: Entry) => Planned | undefined,
  ): Planned[] {
    const planned = Object.entries(entries).flatMap(([name, entry]) => {
      const scope = new EntryScope(planning, section, name);
      const capability = plan(scope, entry);
      if (capability?.handler) claimHandlerFile(scope, capability.handler.file, handlerFiles);
      return capability && !scope.hasErrors ? [capability] : [];
    });
    return sortedBy(planned, ({ name }) => name);
  }

  const advertiser = new Advertiser(schemas);
  const tools = planSection("tools", manifest.tools, (scope, entry) =>
    planTool(scope, entry, advertiser),
  );
  const uris = new Map<string, ResourcePlan>();
  const resources = planSection("resources", manifest.resources, (scope, entry) =>
    claimUri(scope, planResource(scope, entry), uris),
  );
  // A resource with a fault of its own still counts, so that one mistake is reported once.
  const known = [
    ...[...uris.values()].map(({ uri }) => uri),
    ...Object.values(manifest.resources).flatMap(({ uri }) => uri ?? []),
  ];
  const prompts = planSection("prompts", manifest.prompts, (scope, entry) =>
    planPrompt(scope, entry, [...new Set(known)]),
  );

  planning.diagnostics.push(...unusedSettingWarnings(input.manifest, resources));
  for (const { name } of tools) {
    if (!manifest.builtins?.some((builtin) => builtin === name)) continue;
    new EntryScope(planning, "tools", name).error({
      code: "duplicate-name",
      message: "`builtins` lists a tool of this name.",
      fix: "Choose another name, or take it out of `builtins`.",
    });
  }

  const operations = input.api?.operations ?? [];
  const code = planCodeUses(planning, manifest.uses);
  const capabilities = [...tools, ...resources, ...prompts, ...(code ? [code] : [])];
  for (const [name, section] of apisOf(manifest))
    Object.assign(settings.get(name) ?? {}, planSignIn(planning, name, section));
  const redact = planRedaction(planning, manifest.redact, capabilities);
  addLookups(tools, schemas);
  planMaskedTools(tools, redact, schemas);
  const files = groupFiles(
    [...operations.map(groupTag), ...tools.map(({ tag }) => tag)],
    operations,
  );
  return {
    server: {
      name: manifest.name,
      version: manifest.serverVersion ?? "1.0.0",
      instructions: manifest.instructions?.trim(),
      about: input.api && aboutApi(input.api),
      api: settings.get(undefined),
      apis: manifest.apis && Object.fromEntries([...settings].filter(([name]) => name)),
      envelopeEvidence: new Map(
        apisOf(manifest).map(([name, { envelope }]) => [
          name,
          envelopeEvidence(envelope, apiNamed(input.api, name)?.envelope),
        ]),
      ),
      shownEnvelopes: new Map(
        [...settings.keys()].map((name) => [name, detectedEnvelope(apiNamed(input.api, name))]),
      ),
      redact,
      toolMode: chooseToolMode(tools.map(({ listing }) => listing.definition)),
      builtins: manifest.builtins?.length ? [...new Set(manifest.builtins)] : undefined,
      tools: tools.map(({ tag, ...tool }) => ({
        ...tool,
        group: { tag, file: files.get(tag) ?? tag },
      })),
      resources,
      prompts,
      code,
      ...valuesOf(SERVER_KEYS, manifest),
      schemas,
    },
    ...leftOut(planning, manifest.skip ?? [], capabilities),
    amendments: planning.amendments,
    diagnostics: planning.diagnostics,
  };
}

/** Plans tools that are defined in code, so that lint can judge them. The rules of the manifest do not bind them. */
export function planCodeTools(
  manifest: ParsedManifest,
  entries: [string, ToolEntry][],
): ToolPlan[] {
  const planning = startPlanning({ manifest });
  const advertiser = new Advertiser(planning.schemas);
  return entries.flatMap(([name, entry]) => {
    // Nothing is planned for them, so they ask only if their code says so.
    const asCoded = { ...entry, confirm: entry.confirm ?? entry.destructive ?? false };
    const tool = planTool(new EntryScope(planning, "tools", name), asCoded, advertiser);
    return tool ? { ...tool, group: { tag: tool.tag, file: tool.tag } } : [];
  });
}

function startPlanning({
  manifest: parsed,
  api,
  dialects = {},
  previous = {},
  hasFile = () => true,
}: PlanInput): Planning {
  const diagnostics: Diagnostic[] = [...parsed.diagnostics];
  const settings = apisOf(parsed.manifest).flatMap(([name, section]) => {
    const own = apiNamed(api, name);
    return own ? [[name, planApiSettings(section, own, dialects)] as const] : [];
  });
  return {
    serverName: parsed.manifest.name,
    api,
    settings: new Map(settings),
    presets: presetsOf(dialects),
    stringsMayBeJson: new Set(
      apisOf(parsed.manifest)
        .filter(([, section]) => dialectOf(section, dialects)?.stringsMayBeJson)
        .map(([name]) => name),
    ),
    schemas: api?.schemas ?? new Map(),
    lowerer: new SchemaLowerer({}, (diagnostic) => {
      diagnostics.push({
        ...diagnostic,
        location: parsed.locate(pointerKeys(diagnostic.location?.pointer ?? "")),
      });
    }),
    byRoute: new Map(api?.operations.map((operation) => [operation.route, operation])),
    previous,
    locate: parsed.locate,
    hasFile,
    mentioned: new Set(),
    diagnostics,
    amendments: [],
  };
}

function claimHandlerFile(scope: EntryScope, file: string, owners: Map<string, Section>): void {
  const owner = owners.get(file);
  if (!owner) owners.set(file, scope.section);
  else
    scope.error({
      code: "duplicate-name",
      message: `an entry under ${owner} has the same name, and both need ${file}.`,
      fix: "Rename one of the two.",
    });
}

function claimUri(
  scope: EntryScope,
  resource: ResourcePlan | undefined,
  owners: Map<string, ResourcePlan>,
): ResourcePlan | undefined {
  if (!resource) return undefined;
  const owner = owners.get(uriShape(resource.uri));
  if (!owner) owners.set(uriShape(resource.uri), resource);
  else
    scope.error({
      at: ["uri"],
      code: "duplicate-uri",
      message: `duplicate URI: "${owner.name}" already answers ${owner.uri}.`,
      fix: "Give one of the two another URI.",
    });
  return resource;
}

/** Every path and method, of all APIs or of one. Under `skip` it means "all the rest". */
function isCatchAll(selector: string): boolean {
  const [whole, api] = /^(?:(\w+)\s+)?(?:\*\s+)?\/\*\*$/.exec(selector.trim()) ?? [];
  return whole !== undefined && (api === undefined || API_NAME.test(api));
}

function leftOut(
  planning: Planning,
  skip: readonly string[],
  capabilities: CapabilityPlan[],
): Pick<Plan, "unassigned" | "skipped"> {
  const operations = planning.api?.operations ?? [];
  const skipped = new Set<string>();
  const byRoute = groupBy(capabilities, ({ operation }) => operation?.source.route ?? "");
  skip.forEach((selector, index) => {
    const exact = planning.byRoute.get(asRoute(selector) ?? "");
    const matches = exact ? [exact] : operations.filter(parseSelector(selector));
    for (const { route } of matches) skipped.add(route);
    // An operation that only a handler calls is not exposed, so it may stand under skip.
    const exposed = matches.flatMap(({ route }) => byRoute.get(route) ?? []);
    if (exposed.length > 0 && !isCatchAll(selector)) {
      const isExact = exact !== undefined || matches.some((each) => hasId(each, selector));
      const names = exposed.map(({ name, operation }) => `${name} (${operation?.source.route})`);
      planning.diagnostics.push({
        severity: isExact ? "error" : "warning",
        code: "exposed-and-skipped",
        message: `skip has "${selector}", but the server exposes ${someOf(names)}.`,
        fix: `To keep it out, remove the entry. To expose it, ${isExact ? "remove this line" : "narrow this pattern"}.`,
        location: planning.locate(["skip", index]),
      });
    }
    if (matches.length > 0) return;
    const best = nearest(selector, selectorsOf(operations));
    planning.diagnostics.push({
      severity: "warning",
      code: "unused-skip",
      message: `skip has "${selector}", which matches no operation.`,
      fix:
        best === undefined
          ? "Remove the line."
          : `Did you mean "${best}"? If not, remove the line.`,
      location: planning.locate(["skip", index]),
    });
  });
  const unused = operations.filter(({ route }) => !planning.mentioned.has(route));
  return {
    unassigned: unused.filter(({ route }) => !skipped.has(route)),
    skipped: unused.filter(({ route }) => skipped.has(route)),
  };
}
