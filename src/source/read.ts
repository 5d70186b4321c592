import { resolve } from "node:path";
import { assembleSource } from "./assemble.js";
import { readBytes } from "./file.js";
import { parseSpec } from "./parse.js";
import type { ReadOptions, Source } from "./source.js";
import { isUrl } from "./url.js";

/** Reads a spec file, a spec URL, a running service or a folder of Spring source. */
export async function readSource(source: string, options: ReadOptions): Promise<Source> {
  if (isUrl(source)) {
    const { fetchBytes } = await import("./fetch.js");
    const reply = await fetchBytes(source, options);
    const parsed = parseSpec(reply.bytes, reply.url, reply.contentType);
    return assembleSource(parsed, { kind: "url", location: reply.url }, options);
  }
  const parsed = parseSpec(await readBytes(resolve(options.cwd, source), source), source);
  return assembleSource(parsed, { kind: "file", location: source }, options);
}
