import type { Api } from "../../compiler/api/api.js";
import { parseSelector, selectorsOf } from "../../compiler/api/selector.js";
import { throwOnErrors, UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import { previousBindings } from "../../compiler/diff/surface.js";
import type { Manifest } from "../../compiler/manifest/manifest.js";
import type { Source } from "../../compiler/openapi/source.js";
import type { Server, ToolPlan } from "../../compiler/plan/server.js";
import { readIfPresent } from "../../compiler/write/disk.js";
import { readLock } from "../../compiler/write/lock.js";
import { apiVariable } from "../../conventions/variables.js";
import { apiIn } from "../../wire/apis.js";
import { planProject } from "../project/compile.js";
import { readEnv } from "../project/env-file.js";
import { readProjectApi } from "../project/project-api.js";
import { readManifest } from "../project/read-manifest.js";

/** What the planner knows of the project that is being verified. */
export interface PlannedProject {
  root: string;
  manifest: Manifest;
  server: Server;
  api: Api | undefined;
  /** By the API's name. */
  sources: ReadonlyMap<string | undefined, Source>;
  /** The variables that its server will read. */
  env: Record<string, string | undefined>;
  hasLoginHook: boolean;
}

/** It is planned from its snapshots, since the built server was. */
export async function planForVerify(root: string): Promise<PlannedProject> {
  const parsed = readManifest(root);
  const { manifest } = parsed;
  const lock = readLock(root);
  const { api, sources, ...read } = await readProjectApi(root, manifest, lock, { offline: true });
  const previous = lock.surface && previousBindings(lock.surface);
  const { server, diagnostics } = planProject({ manifest: parsed, api, previous, root });
  throwOnErrors([...read.diagnostics, ...diagnostics]);
  const given = Object.entries(process.env).filter(([, value]) => value?.trim());
  const env = { ...readEnv(root), ...Object.fromEntries(given) };
  const hasLoginHook = /\blogin\s*[(:,}]/.test(String(readIfPresent(root, "src/server.ts")));
  return { root, manifest, server, api, sources, env, hasLoginHook };
}

/** The name of the API that a tool calls. */
export function apiOfTool({ operation, handler }: ToolPlan): string | undefined {
  return (operation ?? handler?.uses[0])?.source.api;
}

export function isRead({ effects }: ToolPlan): boolean {
  return effects.onlyReads.answer === "yes";
}

/** Where an API answers, without any query, which may hold a key. */
export function addressOf({ server, env }: PlannedProject, api?: string): URL | undefined {
  const text = env[apiVariable("API_BASE_URL", api)] ?? apiIn(server, api)?.baseUrl ?? "";
  const url = /^https?:\/\/[^{}]+$/i.test(text.trim()) ? URL.parse(text) : null;
  return url ? new URL(url.origin + url.pathname) : undefined;
}

/** The tools that any of a flag's selectors or tool names picks. Each must pick one. */
export function selectTools({ tools }: Server, selectors: string[], flag: string): ToolPlan[] {
  const picked = selectors.flatMap((text) => {
    const matches = parseSelector(text);
    const found = tools.filter(
      ({ name, operation }) => name === text || (operation && matches(operation.source)),
    );
    if (found.length > 0) return found;
    const known = selectorsOf(tools.flatMap(({ operation }) => operation?.source ?? []));
    throw new UsageError(
      `${flag} ${text} matches no tool.`,
      suggest(text, [...known, ...tools.map(({ name }) => name)]) ??
        'Give a tool\'s name, or a selector such as tag:pets or "GET /pets/**".',
    );
  });
  return tools.filter((tool) => picked.includes(tool));
}

/** Why the sweep does not call a tool. Undefined when there is evidence that it only reads. */
export function reasonNotToCall(project: PlannedProject, tool: ToolPlan): string | undefined {
  const { effects, listing, operation, handler } = tool;
  const { answer, evidence } = effects.onlyReads;
  const vouch = "If it only reads, give it readOnly: true.";
  if (answer === "no") return `It writes: ${evidence.reason}.`;
  if (answer === "unknown") return `It may write: ${evidence.reason}. ${vouch}`;
  if (listing.confirm) return "It asks the user before it runs.";
  if (!operation && !handler?.uses.length) return "It calls no API.";
  const { paging, accept, stream, baseUrl = "" } = operation?.data ?? {};
  // A GET that sets something off does not answer with a list.
  const givesList =
    paging || /^\{(?:\w+:\w+,)*(?:result|data|rows|items|list):\[/.test(listing.reply ?? "");
  if (effects.isDoubtfulRead && !givesList) return `Only its method shows that it reads. ${vouch}`;
  if (accept?.includes("text/event-stream") && !stream)
    return "It is a stream, which may never end.";
  const api = apiOfTool(tool);
  const origin = project.env[apiVariable("API_BASE_URL", api)]
    ? undefined
    : URL.parse(baseUrl)?.origin;
  const isElsewhere = origin !== undefined && origin !== addressOf(project, api)?.origin;
  return isElsewhere ? `Its server is another host, ${origin}.` : undefined;
}
