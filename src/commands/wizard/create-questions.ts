import { homedir } from "node:os";
import { isError, KilnError, throwOnErrors } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { joinApis } from "../../compiler/api/api.js";
import { API_NAME } from "../../compiler/manifest/manifest.js";
import { snakeCase } from "../../base/case.js";
import { HttpUrl } from "../../base/manifest-keys.js";
import { successCodes } from "../create/draft-api.js";
import { scaffoldProject, settle } from "../create/scaffold.js";
import { isManifest } from "../create/from-manifest.js";
import { apisToRead, type Inspection, inspectSource, refuseEmpty } from "../create/from-source.js";
import { GroupRequiredError } from "../../compiler/sources/reader.js";
import { presetsOf } from "../../compiler/dialects/dialect.js";
import { PRESET_NAMES } from "../../compiler/dialects/names.js";
import { oneLine } from "../../base/line.js";
import { counted } from "../../base/plural.js";
import type { Asker } from "./asker.js";
import { askOperations } from "./operation-questions.js";
import {
  type ApiOptions,
  type CreateOptions,
  type TemplateName,
  TEMPLATES,
} from "../create/options.js";
import { HOSTS } from "../connect/hosts.js";
import { assertEmpty } from "../create/folder.js";
import type { DetectedEnvelope } from "../../compiler/dialects/envelope.js";
import { DIALECTS } from "../project/frameworks.js";

export const DEFAULT_DIR = "my-mcp-server";

export interface WizardChoices extends CreateOptions {
  /** Run `verify` once the project is made. */
  verify?: boolean;
}

/** Asks for what `given` leaves open, and again for what it has wrong. It writes nothing. */
export async function askCreate(ask: Asker, given: CreateOptions): Promise<WizardChoices> {
  const options = await askProject(ask, given);
  if (options.git !== undefined || options.connect !== undefined) return options;
  const verify = {
    value: "verify",
    name: "Try its reads on the real API (mcpkiln verify)",
    disabled: options.install ? undefined : "it needs the install",
  };
  // One list, so that Enter skips them all.
  const steps = await ask.some("setUp", "What else should be set up? (Enter for nothing)", [
    { value: "git", name: "Make it a git repository" },
    { value: "connect", name: "Connect it to a host, such as Claude Code" },
    ...((options.from ?? options.apis) ? [verify] : []),
  ]);
  const hosts = HOSTS.map(({ name, title }) => ({ value: name, name: title }));
  return {
    ...options,
    git: steps.includes("git"),
    verify: steps.includes("verify"),
    connect: steps.includes("connect") ? await ask.one("host", "Which host?", hosts) : undefined,
  };
}

async function askProject(ask: Asker, given: CreateOptions): Promise<CreateOptions> {
  const options = { ...given, dir: await askFolder(ask, given) };
  const inspections = await askSources(ask, options);
  const api = joinApis(inspections.map((each) => each.api));
  if (!api) return options;

  for (const inspection of inspections) {
    const { name } = inspection.api;
    if (name !== undefined) ask.say(`About ${name}:`);
    const own = name === undefined ? undefined : options.apis?.[name];
    await askSettings(ask, inspection, own ?? options);
  }
  const { include, exclude, resource, prompt } = options;
  const isSelected = [include, exclude, resource, prompt].some((list) => list?.length);
  return isSelected ? options : { ...options, ...(await askOperations(ask, api.operations)) };
}

/** Settles the envelope and the address of one API in `own`. */
async function askSettings(ask: Asker, inspection: Inspection, own: ApiOptions): Promise<void> {
  const { api, envelope, settings } = inspection;
  if (envelope) Object.assign(own, await askEnvelope(ask, envelope));
  if (settings.baseUrl === undefined || !ask.accepts(checkBaseUrl, own.baseUrl ?? "")) {
    const example = oneLine(`https://api.example.com${api.basePath ?? ""}`);
    const message = `Where does the API answer? For example ${example} (Enter decides later)`;
    own.baseUrl = (await ask.text("baseUrl", message, { check: checkBaseUrl })) || undefined;
  }
}

async function askFolder(ask: Asker, options: CreateOptions): Promise<string> {
  const check = (dir: string): void => assertEmpty(settle({ ...options, dir }).root, dir);
  if (options.dir && ask.accepts(check, options.dir)) return options.dir;
  const answer = await ask.text("dir", "Which folder should the project go in?", {
    default: DEFAULT_DIR,
    check: (dir) => check(typedPath(dir)),
  });
  return typedPath(answer);
}

/** Settles `from`, `group` and `apis` in `options`. A starter and a manifest leave nothing more to ask. */
async function askSources(ask: Asker, options: CreateOptions): Promise<Inspection[]> {
  const { group } = options;
  for (;;) {
    if (options.from === undefined && !options.apis) {
      if (options.template) return [];
      ask.say("A source is a spec file or URL, a running service, Spring source or an mcp.yaml.");
      const answer = await ask.text("from", "What is the source? (Enter makes a starter)");
      if (answer === "") {
        const choices = Object.entries(TEMPLATES).map(([name, { teaches }]) => ({
          value: name as TemplateName,
          name: `${name}: ${teaches}`,
        }));
        options.template = await ask.one("template", "Which starter?", choices);
        return [];
      }
      options.from = typedPath(answer);
    }
    try {
      ask.say("Reading the source...");
      return await inspect(options);
    } catch (error) {
      if (!(error instanceof KilnError)) throw error;
      const { from, apis } = options;
      if (error instanceof GroupRequiredError && from && !apis && options.group === undefined) {
        Object.assign(options, await askApplications(ask, from, error.groups));
      } else {
        ask.say(formatDiagnostics(error.diagnostics.filter(isError)));
        Object.assign(options, { from: undefined, apis: undefined, group });
      }
    }
  }
}

async function askApplications(
  ask: Asker,
  from: string,
  groups: readonly string[],
): Promise<Partial<CreateOptions>> {
  const choices = groups.map((name) => ({ name, value: name }));
  const message = "Which applications should the server wrap?";
  // A composing generator may answer with one name.
  const chosen = [await ask.some("group", message, choices, 1)].flat();
  if (chosen.length === 1) return { group: chosen[0] };
  const names = chosen.map((group) => snakeCase(group));
  const isUsable = (name = ""): boolean =>
    API_NAME.test(name) && names.indexOf(name) === names.lastIndexOf(name);
  const apis = chosen.map((group, index) => [
    isUsable(names[index]) ? names[index] : `app${index + 1}`,
    { from, group },
  ]);
  return { from: undefined, apis: Object.fromEntries(apis) };
}

async function inspect(options: CreateOptions): Promise<Inspection[]> {
  const settled = settle(options);
  if (options.from !== undefined && isManifest(options.from, settled.cwd)) {
    throwOnErrors((await scaffoldProject(options)).diagnostics);
    return [];
  }
  const inspections: Inspection[] = [];
  for (const [name, own] of apisToRead(settled)) {
    const inspection = await inspectSource(own, settled, name);
    throwOnErrors(inspection.diagnostics);
    inspections.push(refuseEmpty(inspection, own.from));
  }
  return inspections;
}

async function askEnvelope(
  ask: Asker,
  { field, success, message, data, presets, operations }: DetectedEnvelope,
): Promise<Pick<CreateOptions, "envelope" | "envelopeSuccess">> {
  const isKnown = success.length > 0;
  // A scaffold that is recognised is still offered, for its paging and dates.
  if (isKnown && presets.length === 0) return {};
  const fields = oneLine([field, message, data].filter(Boolean).join(", "));
  ask.say(
    `Replies come in an envelope (${fields}) in ${counted(operations, "operation")}, so a failure can hide in an HTTP 200.`,
  );
  const all = presetsOf(DIALECTS);
  const fitting = PRESET_NAMES.filter((name) => !isKnown && all[name]?.envelope.field === field);
  const offered = [...new Set([...presets, ...fitting])];
  // No preset comes first: shape alone cannot tell, and Enter must not choose a wrong code.
  const choices = [
    { value: "none" as const, name: "None of these, or I am not sure" },
    ...offered.map((value) => {
      const envelope = all[value]?.envelope;
      const name = `${value}: success is ${envelope?.field} ${envelope?.success.join(", ")}`;
      return { value, name };
    }),
  ];
  const preset =
    offered.length > 0
      ? await ask.one("envelope", "Which scaffold is it built on?", choices)
      : "none";
  if (preset !== "none") return { envelope: preset };
  if (isKnown) return {};

  const codes = await ask.text(
    "envelopeSuccess",
    `Which "${oneLine(field)}" means success? For example 0 or 200 (Enter decides later)`,
    { check: (text) => (text && successCodes(text).length === 0 ? "Give a code." : undefined) },
  );
  return { envelopeSuccess: codes || undefined };
}

function checkBaseUrl(url: string): string | undefined {
  const [issue] = url === "" ? [] : (HttpUrl.safeParse(url).error?.issues ?? []);
  return issue && `The base URL must be ${issue.message}.`;
}

/** No shell reads an answer, yet people type `~`, and a dragged file arrives quoted or escaped. */
function typedPath(answer: string): string {
  const unquoted = /^(["'])(.*)\1$/.exec(answer)?.[2];
  const path =
    unquoted ?? (process.platform === "win32" ? answer : answer.replace(/\\([ ()])/g, "$1"));
  return path.replace(/^~(?=[\\/]|$)/, () => homedir());
}
