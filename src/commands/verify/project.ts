import { throwOnErrors } from "../../compiler/diagnostics/diagnostic.js";
import type { Api } from "../../compiler/api/api.js";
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

/** Where an API answers, without any query, which may hold a key. */
export function addressOf({ server, env }: PlannedProject, api?: string): URL | undefined {
  const text = env[apiVariable("API_BASE_URL", api)] ?? apiIn(server, api)?.baseUrl ?? "";
  const url = /^https?:\/\/[^{}]+$/i.test(text.trim()) ? URL.parse(text) : null;
  return url ? new URL(url.origin + url.pathname) : undefined;
}
