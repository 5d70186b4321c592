import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Diagnostic, KilnError, type Location, fail } from "../diagnostics/diagnostic.js";
import { decodeFile, type OtherCharset } from "../input/decode.js";
import { charsetOf, isDefaultCharset } from "../../wire/charset.js";
import { refuseForeignBytes, refuseForeignText } from "./identify.js";
import { checkBytes, MAX_BYTES } from "./limits.js";
import { readJson } from "./syntax/json.js";
import { offsetOf, type SyntaxOutline, type Syntax, TextFile } from "./syntax/outline.js";
import { readYaml } from "./syntax/yaml.js";

export interface ParsedFile {
  /** A JSON tree. A whole number too long for a double is kept as a string of digits. */
  value: unknown;
  diagnostics: Diagnostic[];
  /** The position of a pointer into `value`, or of its nearest ancestor in the text. */
  locate(pointer: string): Location;
}

/** Reads JSON or YAML, whatever the name says. `name` is what diagnostics call the file. */
export function parseSpec(
  bytes: Uint8Array,
  name: string,
  otherCharset?: OtherCharset,
  contentType = "",
): ParsedFile {
  checkBytes(bytes.length, name);
  refuseForeignBytes(bytes, name);
  const label = charsetOf(contentType);
  const stated: OtherCharset = () => otherCharset?.(bytes, name) ?? label;
  const text = decodeFile(bytes, name, isDefaultCharset(label) ? stated : () => label);
  refuseForeignText(text, name);

  const file = new TextFile(name, text);
  const syntax = readSyntax(file);
  let outline: SyntaxOutline | undefined;
  return {
    value: syntax.value,
    diagnostics: syntax.diagnostics,
    locate: (pointer) => file.at(offsetOf((outline ??= syntax.outline()), pointer)),
  };
}

function readSyntax(file: TextFile): Syntax {
  if (!/^\s*(?:[{[]|\/[/*][\s*])/.test(file.text)) return readYaml(file);
  try {
    return readJson(file);
  } catch (error) {
    // YAML's flow style also starts with a brace, but does not quote its first key.
    const invalid = error instanceof KilnError && error.diagnostics[0]?.code === "invalid-json";
    if (invalid && /^\s*\{\s*[\w'#]/.test(file.text)) return readYaml(file);
    throw error;
  }
}

/** Reads a spec file, refusing one over the limit before it takes any memory. */
export async function readBytes(path: string, name: string): Promise<Uint8Array> {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    const missing = error.code === "ENOENT" || error.code === "ENOTDIR";
    return fail({
      code: missing ? "source-not-found" : "source-unreadable",
      message: missing
        ? "There is no such file or folder."
        : `The file cannot be read (${error.code}).`,
      fix: missing
        ? "Check the path. The address of a spec or a service starts with http:// or https://."
        : "Check that it is a file, and that you may read it.",
      location: { file: name },
      cause: error,
    });
  };
  const stats = await stat(path).catch(unreadable);
  checkBytes(stats.size, name);
  // A pipe has no size, so it is cut one byte past the limit, which the parser then refuses.
  const reading = stats.isFile()
    ? readFile(path)
    : buffer(createReadStream(path, { end: MAX_BYTES }));
  return reading.catch(unreadable);
}
