import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { type Diagnostic, fail, KilnError } from "../../diagnostics/diagnostic.js";
import { decodeFile } from "../../input/decode.js";
import { readBytes, type ParsedFile, parseSpec } from "../parse.js";
import { checkBytes, MAX_FILES, refuseSpec } from "../limits.js";
import type { ReadOptions } from "../source.js";
import { isUrl, publicUrl, withUrlCredentials } from "../../input/url.js";

/** The files of one spec. Every rule about what a `$ref` may reach is enforced here. */
export class Loader {
  /** Why each file could not be read, by address. It stops the run only if `fatal` and an operation needs the file. */
  readonly unread = new Map<string, { problem: Diagnostic; fatal: boolean }>();
  /** Absolute paths. A missing one is listed too, so that a watcher sees it arrive. */
  readonly files: string[] = [];
  readonly #root: URL;
  readonly #rootName: string;
  readonly #options: ReadOptions;
  #queue: Promise<unknown> = Promise.resolve();
  #count = 0;
  #bytes = 0;

  constructor(address: string, name: string, options: ReadOptions) {
    this.#root = new URL(address);
    this.#rootName = name;
    this.#options = options;
  }

  nameOf(address: string): string {
    if (isUrl(address)) return URL.canParse(address) ? publicUrl(address) : "an invalid URL";
    if (!isLocal(address) || !isLocal(this.#root.href)) return address;
    const path = relative(dirname(fileURLToPath(this.#root)), fileURLToPath(address));
    return join(dirname(this.#rootName), path).replaceAll("\\", "/");
  }

  /** Whether a `$ref` in the file at `referrer` may lead to `address`. If not, `unread` says why. */
  allows(address: string, referrer: string): boolean {
    const deny = (code: string, message: string, fix: string): false => {
      this.unread.set(address, { fatal: true, problem: { severity: "error", code, message, fix } });
      return false;
    };
    if (isUrl(address)) {
      if (this.#options.allowRemoteRefs || new URL(address).origin === this.#root.origin)
        return true;
      const fix = "If you trust that host, pass --allow-remote-refs.";
      return deny("remote-ref", "It is on another origin.", fix);
    }
    if (!address.startsWith("file:")) return false;
    if (isUrl(referrer)) {
      const fix = "Download the spec, and give its path.";
      return deny("local-ref", "A spec from a URL may not read local files.", fix);
    }
    // A host in a file URL is a network share.
    if (isLocal(address) && new URL(address).host === this.#root.host) return true;
    return deny("remote-ref", "It is not a file on this machine.", "Copy it next to the spec.");
  }

  /** Undefined if it could not be read. One file at a time, so that the limits bound memory. */
  load(address: string): Promise<ParsedFile | undefined> {
    const loading = this.#queue.then(() => this.#parse(address));
    this.#queue = loading;
    return loading;
  }

  /** Throws if the files together went past a limit. */
  checkLimits(count = this.#count): void {
    if (count > MAX_FILES) refuseSpec("too-many-files", { file: this.#rootName });
    checkBytes(this.#bytes, this.#rootName);
  }

  async #parse(address: string): Promise<ParsedFile | undefined> {
    const name = this.nameOf(address);
    try {
      this.#count++;
      this.checkLimits();
      const { bytes, contentType } = await this.#read(address, name);
      this.#bytes += bytes.length;
      this.checkLimits();
      if (!/\.(md|txt)$/i.test(address))
        return parseSpec(bytes, name, this.#options.otherCharset, contentType);
      return {
        value: decodeFile(bytes, name, this.#options.otherCharset),
        diagnostics: [],
        locate: () => ({ file: name }),
      };
    } catch (error) {
      const [problem] = error instanceof KilnError ? error.diagnostics : [];
      if (!problem) throw error;
      this.unread.set(address, { problem, fatal: problem.code !== "source-not-found" });
      return undefined;
    }
  }

  async #read(address: string, name: string): Promise<{ bytes: Uint8Array; contentType?: string }> {
    if (!isUrl(address)) {
      const path = fileURLToPath(address);
      this.files.push(path);
      return { bytes: await readBytes(path, name) };
    }
    const { fetchBytes } = await import("../fetch.js");
    const sameOrigin = new URL(address).origin === this.#root.origin;
    const headers = sameOrigin ? withUrlCredentials(this.#root, this.#options.headers) : {};
    const reply = await fetchBytes(address, { headers });
    if (reply.status === 200) return reply;
    return fail({
      code: reply.status === 404 ? "source-not-found" : "unreachable",
      message: `The server answered ${reply.status}.`,
      fix: "Check the address. Headers are sent only to the origin of the spec itself.",
    });
  }
}

function isLocal(address: string): boolean {
  try {
    return fileURLToPath(address) !== "";
  } catch {
    return false;
  }
}
