import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { isObject, type JsonObject, pointerTo, valueAtPointer } from "../../base/json.js";
import { type ConfigEdit, edited, entryEdits, type Format, isOurs, SyntaxFault } from "./edits.js";
import type { Host } from "./hosts.js";
import { json } from "./json.js";
import { toml } from "./toml.js";

export interface Registration {
  host: Host;
  file: string;
  name: string;
  entry: JsonObject;
}

const formatOf = (host: Host): Format => (host.isToml ? toml : json);
const BOM = "\uFEFF";

/** A host's file with the entry in it. Every other value and comment stays, or this throws. */
export function mergeEntry(text: string, { host, file, name, entry }: Registration): string {
  const format = formatOf(host);
  const mark = text.startsWith(BOM) ? BOM : "";
  const body = text.slice(mark.length);
  const data = parseFile(format, body, file);
  const path = [host.section, name];
  const existing = valueAtPointer(data, pointerTo("", ...path));
  if (!isObject(data) || !isObject(data[host.section] ?? {}) || !isObject(existing ?? {}))
    refuse(file, `It does not hold its servers as a "${host.section}" object of objects.`);

  const transport = "command" in entry ? "local" : "remote";
  const misfit = host.refuses?.[transport].find(
    (key) => isObject(existing) && key in existing && !isOurs(existing[key]),
  );
  if (misfit) refuse(file, `${name} has "${misfit}", which a ${transport} server cannot have.`);

  const edits: ConfigEdit[] = isObject(existing)
    ? entryEdits(existing, entry).map((edit) => ({ ...edit, path: [...path, ...edit.path] }))
    : [{ path, value: entry }];
  if (edits.length === 0) return text;
  try {
    const result = edits.reduce((each, edit) => format.edit(each, edit), body);
    const expected = edits.reduce<unknown>(edited, data);
    // The parsers' objects differ in their prototypes, which a clone drops.
    if (isDeepStrictEqual(structuredClone(format.parse(result)), structuredClone(expected)))
      return mark + result;
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error;
  }
  return refuse(file, "Its servers are written in a form that cannot be edited safely.");
}

/** Merges the entry into the host's file, whole or not at all. */
export function register(registration: Registration): "added" | "updated" | "unchanged" {
  const { host, file, name } = registration;
  try {
    const isNew = !fs.existsSync(file);
    const before = isNew ? "" : readText(file);
    const after = mergeEntry(before, registration);
    if (after === before) return "unchanged";
    fs.mkdirSync(dirname(file), { recursive: true });
    if (isNew) fs.writeFileSync(file, after);
    else replace(fs.realpathSync(file), after);
    const old = formatOf(host).parse(before.replace(BOM, ""));
    return valueAtPointer(old, pointerTo("", host.section, name)) ? "updated" : "added";
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    return refuse(file, `It cannot be read or written (${code}).`);
  }
}

function readText(file: string): string {
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) refuse(file, "It is not UTF-8 text.");
  return bytes.toString();
}

/** The file may hold secrets, so its replacement is never more widely readable. */
function replace(file: string, text: string): void {
  fs.accessSync(file, fs.constants.W_OK);
  const draft = `${file}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    fs.chmodSync(draft, fs.statSync(file).mode);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function parseFile(format: Format, text: string, file: string): unknown {
  try {
    return format.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error;
    return refuse(file, `It cannot be parsed (${error.message}).`, error.line);
  }
}

function refuse(file: string, reason: string, line?: number): never {
  return fail({
    code: "host-file-not-editable",
    message: `${reason} It was left as it is.`,
    fix: "Correct the file, or run without --write and add the entry by hand.",
    location: { file, line },
  });
}
