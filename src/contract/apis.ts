import type { ApiSettings } from "./api-settings.js";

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
