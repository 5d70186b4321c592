import { KilnError } from "../diagnostics/diagnostic.js";
import { parseUrl, publicUrl } from "../input/url.js";
import { assembleSource, isSpec } from "../openapi/assemble.js";
import { fetchBytes, type Fetched } from "../openapi/fetch.js";
import { refuseDocument } from "../openapi/identify.js";
import { type ParsedFile, parseSpec } from "../openapi/parse.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { type Declined, type Reader, warnOfIgnoredGroup } from "./reader.js";

const STARTS_AS_SPEC = /^\W*(openapi|swagger)["']?\s*:\s*["']?\d/m;

/** Gives what corrects, in place, the spec at an address where some framework is known to serve it. */
export type CorrectionAt = (url: URL) => ((source: Source) => void) | undefined;

/** Reads the spec at an address. It declines any other reply, such as a documentation page. */
export const urlReader = (correctionAt: CorrectionAt): Reader => ({
  async read(address, options) {
    const reply = await fetchBytes(address, { headers: options.headers });
    if (reply.status !== 200 || asksForGroup(address, options)) return { declined: [] };
    const parsed = parseReply(reply, options);
    if ("declined" in parsed) return parsed;

    // The spec's other files need the same user and password.
    const { username, password } = parseUrl(address);
    const location = Object.assign(new URL(reply.url), { username, password }).href;
    const correct = correctionAt(new URL(reply.url));
    // Overlays are written for the corrected paths, so they are applied afterwards.
    const overlays = correct ? undefined : options.overlays;
    const source = await assembleSource(parsed, { kind: "url", location, overlays }, options);
    correct?.(source);
    return warnOfIgnoredGroup(source, publicUrl(address), options.group);
  },
});

/** Throws for a damaged spec, because searching the service for another would hide the fault. */
function parseReply(reply: Fetched, options: ReadOptions): ParsedFile | Declined {
  try {
    const parsed = parseSpec(reply.bytes, reply.url, options.otherCharset, reply.contentType);
    return isSpec(parsed.value) ? parsed : refuseDocument(parsed.value, reply.url);
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    const start = Buffer.from(reply.bytes.subarray(0, 1024)).toString();
    const meantAsSpec = STARTS_AS_SPEC.test(start) || /\.(json|ya?ml)(\?|$)/i.test(reply.url);
    if (meantAsSpec && error.diagnostics[0]?.code !== "not-openapi") throw error;
    return { declined: error.diagnostics };
  }
}

/** `/api-docs` serves the default spec, so a group must be found by discovery instead. */
function asksForGroup(address: string, { group }: ReadOptions): boolean {
  return group !== undefined && /\/api-docs\/?$/.test(address);
}
