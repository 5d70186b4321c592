import { KilnError } from "../diagnostics/diagnostic.js";
import { parseUrl, publicUrl } from "../input/url.js";
import { assembleSource, isSpec } from "../openapi/assemble.js";
import { fetchBytes, type Fetched } from "../openapi/fetch.js";
import { refuseDocument } from "../openapi/identify.js";
import { type ParsedFile, parseSpec } from "../openapi/parse.js";
import type { ReadOptions } from "../openapi/source.js";
import { basePathOf, dropPathMapping } from "../../spring/discovery/base-path.js";
import { contextPathOf, SPRING_DOCS } from "../../spring/discovery/locations.js";
import { warnOfIgnoredGroup } from "./groups.js";
import type { Declined, Reader } from "./reader.js";

const STARTS_AS_SPEC = /^\W*(openapi|swagger)["']?\s*:\s*["']?\d/m;

/** Reads the spec at an address. It declines any other reply, such as a documentation page. */
export const reader: Reader = {
  async read(address, options) {
    const reply = await fetchBytes(address, { headers: options.headers });
    if (reply.status !== 200 || asksForGroup(address, options)) return { declined: [] };
    const parsed = parseReply(reply);
    if ("declined" in parsed) return parsed;

    // The spec's other files need the same user and password.
    const { username, password } = parseUrl(address);
    const location = Object.assign(new URL(reply.url), { username, password }).href;
    const url = new URL(reply.url);
    const isSpring = SPRING_DOCS.test(url.pathname);
    // A Spring service's paths are corrected below, and its overlays follow that.
    const overlays = isSpring ? undefined : options.overlays;
    const source = await assembleSource(parsed, { kind: "url", location, overlays }, options);
    if (isSpring) {
      const contextPath = contextPathOf(url);
      source.diagnostics.push(...dropPathMapping(source.document, contextPath, publicUrl(url)));
      source.baseUrl = url.origin + basePathOf(source.document, contextPath, true);
    }
    return warnOfIgnoredGroup(source, publicUrl(address), options.group);
  },
};

/** Throws for a damaged spec, because searching the service for another would hide the fault. */
function parseReply(reply: Fetched): ParsedFile | Declined {
  try {
    const parsed = parseSpec(reply.bytes, reply.url, reply.contentType);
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
