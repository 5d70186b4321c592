import { API_KEYS, valuesOf } from "../../base/manifest-keys.js";
import type { ApiSettings, Auth, HeaderSource } from "../../contract/api-settings.js";
import { apisOf } from "../../wire/apis.js";
import type { Api } from "../api/api.js";
import { mediaKind } from "../api/media-type.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { dialectOf, type Dialects, presetOf, presetsOf } from "../dialects/dialect.js";
import { authFor } from "../dialects/token-header.js";
import type { ApiSection } from "../manifest/api-section.js";
import { apiPath } from "../manifest/manifest.js";
import type { ParsedManifest } from "../manifest/parse.js";
import { detectedEnvelope, statedEnvelope } from "./envelope.js";
import type { ResourcePlan } from "./server.js";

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
  // YAML drops the space after a scheme that is not quoted.
  if (auth?.type === "bearer" && !auth.header && /^[a-z]+$/i.test(auth.prefix ?? ""))
    return { ...auth, prefix: `${auth.prefix} ` };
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

/** Warns of valid settings that have no effect because of another setting. */
export function unusedSettingWarnings(
  { manifest, locate }: ParsedManifest,
  resources: readonly ResourcePlan[],
): Diagnostic[] {
  const warnings: Omit<Diagnostic, "severity">[] = [];
  const { redact } = manifest;
  for (const [name, api] of apisOf(manifest)) {
    if (!api.repairs || api.dialect || typeof api.envelope === "string") continue;
    const path = [...apiPath(name), "repairs"];
    warnings.push({
      code: "idle-repairs",
      message: `${path.join(".")} has no effect, since the API has no dialect.`,
      fix: "Add `dialect: spring`, or remove `repairs`.",
      location: locate(path),
    });
  }
  if (redact?.everywhere?.length) {
    for (const { name, mimeType, text, handler, allowBinary = redact.allowBinary } of resources) {
      if (
        allowBinary ||
        handler ||
        text !== undefined ||
        mediaKind(mimeType ?? "text/plain") !== "binary"
      )
        continue;
      warnings.push({
        code: "binary-refused",
        message: `${name}: reading it will be refused, since redact.everywhere cannot mask ${mimeType}.`,
        fix: "Set `allowBinary: true` on it to let it through unmasked, or remove the resource.",
        location: locate(["resources", name]),
      });
    }
  }
  return warnings.map((warning) => ({ severity: "warning", ...warning }));
}
