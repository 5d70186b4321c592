import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import mime from "mime";
import { isInside } from "../../base/inside.js";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import { loadIconv, type OtherCharset } from "../../compiler/input/decode.js";
import type { ApiSection } from "../../compiler/manifest/api-section.js";
import { setSetting } from "../../compiler/manifest/edit/add.js";
import { apiPath, type Manifest } from "../../compiler/manifest/manifest.js";
import { isComplete } from "../../compiler/diff/surface.js";
import type { Server } from "../../compiler/plan/server.js";
import type { Lock } from "../../compiler/write/lock.js";
import type { FileChange } from "../../compiler/write/changes.js";
import { isFile, readIfPresent, STATE_FOLDER } from "../../compiler/write/disk.js";
import { apisOf } from "../../wire/apis.js";
import { byteOrderMark, decodeAs, decodeUtf8 } from "../../wire/charset.js";

/**
 * Earlier releases guessed the charset of a file that was not UTF-8. For a project that one of them
 * generated, this makes that guess a last time and writes it down: the project's own files become
 * UTF-8, and a source that is not the project's to rewrite gets `sourceCharset` in the manifest.
 */
export class TextMigration {
  readonly diagnostics: Diagnostic[] = [];
  readonly #root: string;
  readonly #converted = new Map<string, FileChange>();
  readonly #sourceCharsets = new Map<string, string>();

  /** Undefined unless an earlier release made the project. Some projects do not commit their lock. */
  static of(root: string, { surface }: Lock): TextMigration | undefined {
    const isOlder = surface ? !isComplete(surface) : isFile(resolve(root, "src/server.ts"));
    return isOlder ? new TextMigration(root) : undefined;
  }

  private constructor(root: string) {
    this.#root = realpathSync(root);
  }

  /** The charset of one of the project's own files, which is then converted. */
  readonly ofFile: OtherCharset = (bytes, name) => {
    const charset = releasedGuess(bytes);
    return charset && this.#convert(bytes, name, charset) ? charset : undefined;
  };

  /** The charset of a file that is read as part of an API's source. */
  ofSource(bytes: Uint8Array, name: string, api: ApiSection): string | undefined {
    // A service's classes stay as its compiler reads them, even inside the project.
    const own = /\.(?:ya?ml|json|md|txt)$/i.test(name) ? this.ofFile(bytes, name) : undefined;
    const charset = own ?? this.#sourceCharsets.get(api.source) ?? releasedGuess(bytes);
    if (!own && charset) this.#sourceCharsets.set(api.source, charset);
    return charset;
  }

  /** Looks at the text files that only the server reads. */
  visitServerFiles({ resources }: Server): void {
    const texts = resources.flatMap(({ file, mimeType = mime.getType(file ?? "") }) =>
      file && /^text\/[^;]*$|(?:json|xml|yaml)$/.test(mimeType ?? "") ? file : [],
    );
    for (const name of [".env", ...texts].filter((each) => isFile(resolve(this.#root, each)))) {
      const bytes = readIfPresent(this.#root, name);
      if (!bytes || bytes.includes(0) || decodeUtf8(bytes) !== undefined) continue;
      const charset = releasedGuess(bytes, "server");
      if (charset) this.#convert(bytes, name, charset);
    }
  }

  /** The manifest's text with the charsets of its sources. */
  withCharsets(text: string, manifest: Manifest): string {
    return apisOf(manifest).reduce((edited, [name, { source }]) => {
      const charset = this.#sourceCharsets.get(source);
      if (!charset) return edited;
      const key = [...apiPath(name), "sourceCharset"];
      this.#tell("mcp.yaml", `${source} is not UTF-8, so ${key.join(".")} is to be ${charset}`);
      return setSetting(edited, key, charset);
    }, text);
  }

  /** The conversions, after the line that keeps their backups out of an image. */
  get changes(): FileChange[] {
    if (this.#converted.size === 0) return [];
    const before = readIfPresent(this.#root, ".dockerignore");
    const isIgnored = before
      ?.toString()
      .split(/\/?\r?\n/)
      .includes(STATE_FOLDER);
    const after = Buffer.concat([before ?? Buffer.alloc(0), Buffer.from(`\n${STATE_FOLDER}\n`)]);
    const action = before ? "update" : "create";
    const ignore = {
      path: ".dockerignore",
      action,
      owner: "user",
      edited: false,
      before,
      after,
    } as const;
    return [...(isIgnored ? [] : [ignore]), ...this.#converted.values()];
  }

  /** False for a file that lies outside the project. */
  #convert(bytes: Uint8Array, name: string, charset: string): boolean {
    const given = resolve(this.#root, name);
    if (!isFile(given) || !isInside(this.#root, realpathSync(given))) return false;
    const path = relative(this.#root, realpathSync(given)).replaceAll(sep, "/");
    const before = readIfPresent(this.#root, path);
    if (!before?.equals(bytes)) return false;
    if (!this.#converted.has(path))
      this.#tell(path, `This is ${charset}, and is to be saved as UTF-8`);
    const after = decodeAs(bytes, charset, loadIconv());
    this.#converted.set(path, {
      path,
      action: "update",
      owner: "user",
      edited: false,
      converted: true,
      before,
      after,
    });
    return true;
  }

  #tell(file: string, what: string): void {
    this.diagnostics.push({
      severity: "warning",
      code: "charset-migration",
      message: `${what}, as earlier releases read it.`,
      fix: "Check that its text reads rightly afterwards.",
      location: { file },
    });
  }
}

/** Two high bytes, unless they are lower-case accented letters inside a word, as in "Größe". */
const CHINESE_PAIR = /(?:[\xa1-\xde]|(?<![a-zA-Z\xdf-\xff])[\xdf-\xfe])[\xa1-\xfe]/;

/**
 * What the releases took bytes for that were not UTF-8. Undefined where the generator refused them
 * as garbled. A server also took rare characters, which a name or a password often has.
 */
function releasedGuess(bytes: Uint8Array, reader?: "server"): string | undefined {
  if (byteOrderMark(bytes)) return undefined;
  if (bytes[0] === 0 || bytes[1] === 0) return bytes[0] === 0 ? "utf-16be" : "utf-16le";
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const lossy = new TextDecoder().decode(bytes);
  const isMostlyUtf8 = count(lossy, /[^\p{ASCII}\ufffd]/gu) >= 2 * count(lossy, /\ufffd/g);
  if (isMostlyUtf8) return undefined;

  const raw = Buffer.from(bytes).toString("latin1");
  if (CHINESE_PAIR.test(raw) && decodeAs(bytes, "gb18030", loadIconv()) !== undefined) {
    if (reader === "server") return "gb18030";
    const characters = raw.match(/[\x81-\xfe][^]/g) ?? [];
    // These rows of GBK hold its punctuation and its 3,755 everyday characters.
    const common = characters.filter((pair) => /[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]/.test(pair));
    return common.length >= 0.7 * characters.length ? "gb18030" : undefined;
  }
  const western = decodeAs(bytes, "windows-1252", loadIconv());
  return western && !/[^\p{ASCII}\xa0]{4}/u.test(western) ? "windows-1252" : undefined;
}
