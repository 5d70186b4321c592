import { KilnError } from "../diagnostics/diagnostic.js";
import { assembleSource, isSpec } from "../openapi/assemble.js";
import { springBaseUrl } from "./discovery/base-path.js";
import { dropPathMapping } from "./discovery/path-mapping.js";
import { contextPathOf, SPRING_DOCS } from "./discovery/places.js";
import { type Fetched, fetchBytes } from "../openapi/fetch.js";
import { GroupRequiredError, withoutGroups } from "./groups.js";
import { refuseDocument } from "../openapi/identify.js";
import { type ParsedFile, parseSpec } from "../openapi/parse.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { parseUrl, publicUrl } from "../text/url.js";

const STARTS_AS_SPEC = /^\W*(openapi|swagger)["']?\s*:\s*["']?\d/m;

/** Reads the spec at an address, or else asks discovery where the service there keeps one. */
export async function readUrl(address: string, options: ReadOptions): Promise<Source> {
  const reply = await fetchBytes(address, { headers: options.headers });
  const found =
    reply.status === 200 && !asksForGroup(address, options) ? parseReply(reply) : undefined;
  if (found && !(found instanceof KilnError)) {
    // The spec's other files need the same user and password.
    const { username, password } = parseUrl(address);
    const location = Object.assign(new URL(reply.url), { username, password }).href;
    const source = await assembleSource(found, { kind: "url", location }, options);
    const url = new URL(reply.url);
    if (SPRING_DOCS.test(url.pathname))
      source.diagnostics.push(
        ...dropPathMapping(source.document, contextPathOf(url), publicUrl(url)),
      );
    const baseUrl = springBaseUrl(source.document, reply.url);
    return withoutGroups({ ...source, baseUrl }, publicUrl(parseUrl(address)), options.group);
  }
  const { discoverService } = await import("./discovery/discover.js");
  try {
    return await discoverService(address, options);
  } catch (error) {
    if (!found || !(error instanceof KilnError) || error instanceof GroupRequiredError) throw error;
    throw new KilnError([...found.diagnostics, ...error.diagnostics], { cause: error });
  }
}

/** The spec, or what the reply is instead. A damaged spec is thrown: a search would hide the fault. */
function parseReply(reply: Fetched): ParsedFile | KilnError {
  try {
    const parsed = parseSpec(reply.bytes, reply.url, reply.contentType);
    return isSpec(parsed.value) ? parsed : refuseDocument(parsed.value, reply.url);
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    const start = Buffer.from(reply.bytes.subarray(0, 1024)).toString();
    const meantAsSpec = STARTS_AS_SPEC.test(start) || /\.(json|ya?ml)(\?|$)/i.test(reply.url);
    if (meantAsSpec && error.diagnostics[0]?.code !== "not-openapi") throw error;
    return error;
  }
}

/** Spring serves a default spec at the address that its groups hang from. */
function asksForGroup(address: string, { group }: ReadOptions): boolean {
  return group !== undefined && /\/api-docs\/?$/.test(address);
}
