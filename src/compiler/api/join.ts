import type { Api } from "./api.js";

/** The unnamed API, which may be absent, with the named ones' operations and schemas added. */
export function joinApis(apis: readonly Api[]): Api | undefined {
  const named = apis.flatMap((api) => (api.name === undefined ? [] : [[api.name, api] as const]));
  const unnamed = apis.find(({ name }) => name === undefined);
  if (named.length === 0) return unnamed;
  return {
    credentialHeaders: [],
    schemes: {},
    ...unnamed,
    named: new Map(named),
    operations: apis.flatMap(({ operations }) => operations),
    schemas: new Map(apis.flatMap(({ schemas }) => [...schemas])),
  };
}

/** One of the APIs that were joined. Without a name, it is the unnamed one. */
export function apiNamed(joined: Api | undefined, name: string | undefined): Api | undefined {
  return name === undefined ? joined : joined?.named?.get(name);
}
