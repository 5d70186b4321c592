import type { ApiSettings } from "../../../contract/api-settings.js";
import { decodeUtf8 } from "../../../wire/charset.js";
import type { Operation } from "../../../contract/operation.js";
import { isCredentialHeader, isPagingHeader } from "../../../wire/reply-headers.js";
import type { RawResponse } from "../net/transport.js";

const ALWAYS = ["location", "link", "content-range"];
/** These methods answer with headers alone. */
const BY_METHOD: Record<string, string[]> = {
  HEAD: ["content-type", "content-length", "content-disposition", "etag", "last-modified"],
  OPTIONS: ["allow", "accept-patch", "accept-post"],
};
const CREDENTIAL_VALUE = /^(?:bearer|basic) \S+$/i;

/** Chooses the headers of a reply that a model sees: the spec's, and those of paging and location. */
export function headerChoice(
  { method, replyHeaders = [] }: Operation,
  { schemes = {}, auth }: ApiSettings,
): (name: string) => boolean {
  const wanted = new Set([...ALWAYS, ...(BY_METHOD[method] ?? []), ...replyHeaders]);
  const ours = [...Object.values(schemes), ...(auth ? [auth] : [])].map((place) =>
    ("name" in place ? place.name : "header" in place ? place.header : undefined)?.toLowerCase(),
  );
  return (name) =>
    (wanted.has(name) || isPagingHeader(name)) && !isCredentialHeader(name) && !ours.includes(name);
}

export function shownHeaders(
  { headers }: RawResponse,
  isShown: (name: string) => boolean = () => false,
): Record<string, string> {
  const shown: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (value === undefined || !isShown(name)) continue;
    const text = [value].flat().join(", ");
    if (!CREDENTIAL_VALUE.test(text)) shown[name] = decodeUtf8(headerBytes(text)) ?? text;
  }
  return shown;
}

/** A header's bytes arrive as Latin-1 characters. */
export function headerBytes(value: string): Uint8Array {
  return Uint8Array.from(value, (character) => character.charCodeAt(0));
}
