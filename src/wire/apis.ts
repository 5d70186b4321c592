import type { ApiSettings, Auth } from "../contract/api-settings.js";
import type { Operation } from "../contract/operation.js";

/** A manifest, a plan or a catalog. */
export interface WithApis<Api = ApiSettings> {
  api?: Api | undefined;
  apis?: Record<string, Api> | undefined;
}

export function apiIn<Api>(
  { api, apis }: WithApis<Api>,
  name: string | undefined,
): Api | undefined {
  return name === undefined ? api : apis?.[name];
}

/** Each API with its name. The unnamed one comes first. */
export function apisOf<Api>(owner: WithApis<Api>): [name: string | undefined, api: Api][] {
  const named = Object.entries(owner.apis ?? {});
  return owner.api ? [[undefined, owner.api], ...named] : named;
}

/** Whether the server is its own authorization server over HTTP. */
export function hasSignIn(owner: WithApis<{ perUser?: boolean | undefined }>): boolean {
  return apisOf(owner).some(([, api]) => api.perUser);
}

/** The header in which a caller sends their own credential. Each named API has one to itself. */
export function credentialHeader(
  auth: Extract<Auth, { type: "caller" }>,
  apiName?: string,
): string {
  return auth.from ?? `X-Upstream-Authorization${apiName === undefined ? "" : `-${apiName}`}`;
}

/** `METHOD /path`, after the name of its API if that has one. */
export function routeOf({ api, method, path }: Pick<Operation, "api" | "method" | "path">): string {
  return `${api === undefined ? "" : `${api} `}${method} ${path}`;
}

/** Whether HTTP promises that the method changes nothing. TRACE is left out, since it echoes credentials. */
export function isSafeMethod(method: string): boolean {
  return ["GET", "HEAD", "OPTIONS", "QUERY"].includes(method);
}

export function defaultEffect(method: string): "read" | "write" {
  return isSafeMethod(method) ? "read" : "write";
}
