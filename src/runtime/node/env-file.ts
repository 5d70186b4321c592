import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { byteOrderMark } from "../../wire/charset.js";
import { SettingsError } from "../../base/errors.js";
import { VARIABLES } from "../../conventions/variables.js";
import { variableValueOf } from "../base/variable-reader.js";

type Parse = (text: string) => Record<string, string>;

/** A `#` that touches an unquoted value. After a space, it is taken to be meant as a comment. */
const CUT_VALUE = /^[^=#]*=(?!\s*["'`])[^#]*(?<!\s)#/;

/**
 * Adds the project's `.env` to `env`, where a variable that has a value wins, and resolves paths
 * against the project. Gives warnings, which never quote a value.
 */
export async function loadEnvFile(root: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const warnings: string[] = [];
  const text = readText(join(root, ".env"));
  if (text !== undefined) {
    const { parse } = (await import("dotenv")).default;
    const values = parse(text);
    warnings.push(...lineWarnings(text, values, parse));
    for (const [name, value] of Object.entries(values)) {
      // The blanks of a copied .env.example mean "not set".
      if (!value.trim() || variableValueOf(env[name]) !== undefined) continue;
      if (value.includes("\ufffd"))
        throw new SettingsError(
          `The value of ${name} in .env is not valid UTF-8. Save the file as UTF-8.`,
        );
      if (env[name]?.trim()) {
        warnings.push(`${name} holds a variable that was never expanded, so .env sets it.`);
      }
      env[name] = value;
    }
  }
  const paths = Object.entries(VARIABLES).flatMap(([name, { kind }]) =>
    kind === "path" ? name : [],
  );
  const isPath = (name: string): boolean =>
    paths.some((each) => name === each || (each.startsWith("API_") && name.endsWith(`_${each}`)));
  for (const name of Object.keys(env).filter(isPath)) {
    const path = variableValueOf(env[name]);
    if (path) env[name] = resolve(root, path);
  }
  return warnings;
}

/** Bytes that do not fit become U+FFFD, which matters in a value and not in a comment. */
function readText(file: string): string | undefined {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A folder named .env is a Python virtual environment.
    if (code === "ENOENT" || code === "EISDIR") return undefined;
    throw new SettingsError(`${file} cannot be read (${code}). Check its permissions.`);
  }
  return new TextDecoder(byteOrderMark(bytes)).decode(bytes);
}

/** The parser passes over what it cannot read, so each line is compared with the whole file's values. */
function* lineWarnings(
  text: string,
  values: Record<string, string>,
  parse: Parse,
): Iterable<string> {
  const multiline = Object.values(values).filter((value) => value.includes("\n"));
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    const place = `Line ${index + 1} of .env`;
    const [name = "", value] = Object.entries(parse(line))[0] ?? [];
    const final = values[name];
    if (final === undefined) {
      const meant = line.match(/\w+/g)?.find((word) => Object.hasOwn(VARIABLES, word));
      const unquoted = line.replace(/["'`]\s*(?:#.*)?$/, "");
      if (!meant && multiline.some((each) => each.includes(unquoted))) continue;
      yield `${place} ${meant ? `does not set ${meant}` : "sets nothing"}. Write NAME=value, and close any quote above it.`;
    } else if (value && value !== final && !final.includes("\n")) {
      yield `${place} sets nothing, because a later line sets ${name} again.`;
    } else if (CUT_VALUE.test(line)) {
      yield `${place} cuts the value of ${name} at a #, which starts a comment. Put the value in single quotes.`;
    }
  }
}
