import { isObject } from "../../base/json.js";
import { groupBy } from "../../base/order.js";
import { fail, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import type { OtherCharset } from "../../compiler/input/decode.js";
import { publicUrl } from "../../compiler/input/url.js";
import { isSpec } from "../../compiler/openapi/assemble.js";
import { fetchBytes, type Fetched } from "../../compiler/openapi/fetch.js";
import { type ParsedFile, parseSpec } from "../../compiler/openapi/parse.js";

/** What one address gave. */
export interface Probe {
  /** The path and query that were asked for, fit to be shown. */
  path: string;
  /** The address that answered, after redirects. */
  url: URL;
  /** A few words on the reply, for when nothing is found. */
  outcome: string;
  /** Set when the service seems to have a spec there, but refuses to serve it. */
  refusal?: "login" | "production";
  /** The body of a successful reply. */
  text?: string;
  parsed?: ParsedFile;
}

const MAX_FAILURES = 3;

/** Asks one origin, and no other, for one path after another. It remembers the answers. */
export class Prober {
  readonly origin: string;
  readonly #headers: Record<string, string>;
  readonly #probes = new Map<string, Probe>();
  readonly #otherCharset: OtherCharset | undefined;
  #failures = 0;

  constructor(origin: string, headers: Record<string, string>, otherCharset?: OtherCharset) {
    this.origin = origin;
    this.#headers = headers;
    this.#otherCharset = otherCharset;
  }

  get tried(): Probe[] {
    return [...this.#probes.values()];
  }

  /** `path` starts with a slash, and may have a query. */
  async get(path: string): Promise<Probe> {
    const probe = this.#probes.get(path) ?? (await this.#ask(new URL(this.origin + path)));
    this.#probes.set(path, probe);
    return probe;
  }

  async #ask(url: URL): Promise<Probe> {
    const path = publicUrl(url).slice(this.origin.length);
    try {
      const reply = await fetchBytes(url.href, { headers: this.#headers });
      return { path, url: new URL(reply.url), ...classify(reply, url, this.#otherCharset) };
    } catch (error) {
      // Some firewalls drop requests for unknown paths, so a few failures are allowed. More than
      // that, or a failure of the first request, means that the service is down.
      const isHopeless = this.#probes.size === 0 || ++this.#failures === MAX_FAILURES;
      if (!(error instanceof KilnError) || isHopeless) throw error;
      return { path, url, outcome: error.message };
    }
  }
}

function classify(
  reply: Fetched,
  asked: URL,
  otherCharset?: OtherCharset,
): Omit<Probe, "path" | "url"> {
  const { status, location } = reply;
  if (status === 401 || status === 403) return { outcome: `HTTP ${status}`, refusal: "login" };

  const landing = new URL(location ?? reply.url);
  if (
    landing.pathname !== asked.pathname &&
    /log[io]n|signin|oauth|\bsso\b/i.test(landing.pathname)
  ) {
    return { outcome: `redirected to ${landing.origin}${landing.pathname}`, refusal: "login" };
  }
  if (location) return { outcome: `redirected to ${publicUrl(landing)}, which was not followed` };
  if (status >= 300) return { outcome: `HTTP ${status}` };

  const text = new TextDecoder().decode(reply.bytes);
  if (text.startsWith("You do not have permission")) {
    return { outcome: "Knife4j's refusal", refusal: "production" };
  }
  if (/^\s*</.test(text)) return { outcome: "a web page", text };
  try {
    const bytes = decodeLayers(reply.bytes);
    const parsed = parseSpec(
      bytes,
      reply.url,
      otherCharset,
      bytes === reply.bytes ? reply.contentType : undefined,
    );
    if (isSpec(parsed.value)) return { outcome: "a spec", parsed };
    // RuoYi, yudao and their kind refuse inside an HTTP 200.
    const code = isObject(parsed.value) ? Number(parsed.value.code) : undefined;
    if (code === 401 || code === 403)
      return { outcome: `code ${code} in the reply`, refusal: "login" };
    return { outcome: failureIn(parsed.value) ?? "not a spec", text, parsed };
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    const isBroken = /^\W*(openapi|swagger)\b/.test(text);
    return { outcome: isBroken ? `a broken spec: ${error.message}` : "not a spec", text };
  }
}

/** An exception handler also catches what springfox throws, and answers HTTP 200 with the cause. */
function failureIn(value: unknown): string | undefined {
  if (!isObject(value) || Number(value.code) !== 500) return undefined;
  const message = value.msg ?? value.message;
  const cause = typeof message === "string" ? `: ${JSON.stringify(message.slice(0, 200))}` : "";
  return `code 500 in the reply${cause}`;
}

const MAX_LAYERS = 3;
const BASE64_OF_JSON = /^(ey|ew)[\w+/\s=-]+$/;

/**
 * Undoes what a service's own message converter does to springdoc's bytes: Jackson writes them as
 * a base64 string, and fastjson as a string of JSON or a list of numbers.
 */
function decodeLayers(bytes: Uint8Array): Uint8Array {
  let current = bytes;
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const inner = decodeLayer(new TextDecoder().decode(current).trim());
    if (!inner) break;
    current = inner;
  }
  return current;
}

function decodeLayer(text: string): Uint8Array | undefined {
  if (BASE64_OF_JSON.test(text)) return Buffer.from(text, "base64");
  if (!/^("|\[\s*123\s*,)/.test(text)) return undefined;
  try {
    return Buffer.from(JSON.parse(text) as string);
  } catch {
    return undefined;
  }
}

const FROM_SOURCE = "give the folder of its Java source instead";

/** Says what was asked, what came back, and what to do about the likeliest cause. */
export function failToFind(source: string, tried: Probe[]): never {
  const lines = Array.from(
    groupBy(tried, ({ outcome }) => outcome),
    ([outcome, probes]) => `\n  ${probes.map(({ path }) => path).join(", ")}: ${outcome}`,
  );
  return fail({
    code: "spec-not-found",
    message: `No OpenAPI spec was found at this address. Tried:${lines.join("")}`,
    fix: adviceFor(tried),
    location: { file: source },
  });
}

function adviceFor(tried: Probe[]): string {
  if (tried.some(({ refusal }) => refusal === "production")) {
    return `Knife4j hides the spec in production mode (knife4j.production). Use a test environment, or ${FROM_SOURCE}.`;
  }
  if (tried.some(({ refusal }) => refusal === "login")) {
    return `The service wants a login. Send a credential with --header "Authorization: Bearer <token>" (or Basic), or ${FROM_SOURCE}.`;
  }
  return `Include the context path, as in http://host:8080/app, or give the spec's own address. If the service publishes no spec, ${FROM_SOURCE}.`;
}
