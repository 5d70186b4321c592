import { API_KEYS, valuesOf } from "../../base/manifest-keys.js";
import type { Api } from "../api/api.js";
import type { ApiSection } from "../manifest/api-section.js";
import type { ApiSettings, Auth, HeaderSource } from "../../contract/api-settings.js";
import { dialectOf, type Dialects, presetOf, presetsOf } from "../dialects/dialect.js";
import { authFor } from "../dialects/token-header.js";
import { detectedEnvelope, statedEnvelope } from "./envelope.js";

/** What the runtime needs to reach the API: the manifest's word, then what the preset and the source say. */
export function planApiSettings(section: ApiSection, api: Api, dialects: Dialects): ApiSettings {
  const preset = presetOf(section, dialects);
  const auth = authFor(planAuth(section.auth), preset, api);
  // A service that states its own date format has left its scaffold's behind.
  const dates = { ...(api.dates?.format ? {} : preset?.dates), ...api.dates, ...section.dates };
  const usesSchemes = !auth && Object.keys(api.schemes).length > 0;
  return {
    baseUrl: section.baseUrl?.replace(/\/+$/, "") ?? api.baseUrl,
    ...valuesOf(API_KEYS, section),
    schemes: usesSchemes ? api.schemes : undefined,
    security: usesSchemes ? api.security : undefined,
    auth,
    headers: planHeaders(section.headers, preset?.headers),
    envelope: statedEnvelope(section.envelope, presetsOf(dialects)) ?? detectedEnvelope(api),
    dates: Object.keys(dates).length > 0 ? dates : undefined,
    quirks: dialectOf(section, dialects)?.quirks,
  };
}

function planAuth(auth: ApiSection["auth"]): Auth | undefined {
  if (auth?.type !== "login") return auth;
  return { ...auth, csrf: auth.csrf === true ? {} : auth.csrf || undefined };
}

function planHeaders(
  stated: ApiSection["headers"] = {},
  preset: Record<string, HeaderSource> = {},
): ApiSettings["headers"] {
  const names = Object.keys(stated).map((name) => name.toLowerCase());
  const headers = [
    ...Object.entries(preset).filter(([name]) => !names.includes(name.toLowerCase())),
    ...Object.entries(stated).map(
      ([name, { env, claim, value, optional }]): [string, HeaderSource] => {
        if (env !== undefined) return [name, { env, optional }];
        return [name, claim === undefined ? { value: String(value) } : { claim, optional }];
      },
    ),
  ];
  return headers.length > 0 ? Object.fromEntries(headers) : undefined;
}
