import { resolve } from "node:path";
import { fail } from "../../diagnostics/diagnostic.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import type { OtherCharset } from "../../input/decode.js";
import { type ParsedFile, parseSpec, readBytes } from "../parse.js";

/** An OpenAPI Overlay (https://spec.openapis.org/overlay/latest.html). */
export interface Overlay extends ParsedFile {
  /** Absolute. */
  path: string;
  value: JsonObject & { actions: unknown[] };
}

export async function readOverlays(
  files: readonly string[] = [],
  cwd: string,
  otherCharset?: OtherCharset,
): Promise<Overlay[]> {
  const overlays: Overlay[] = [];
  for (const name of files) {
    const path = resolve(cwd, name);
    const parsed = parseSpec(await readBytes(path, name), name, otherCharset);
    const { value } = parsed;
    const version = isObject(value) ? String(value.overlay) : "";
    if (
      !isObject(value) ||
      !/^1(\.[012](\.\d+)?)?$/.test(version) ||
      !Array.isArray(value.actions)
    ) {
      fail({
        code: "not-an-overlay",
        message: "This is not an OpenAPI Overlay of version 1.0, 1.1 or 1.2.",
        fix: "An overlay has `overlay: 1.0.0`, and a list of `actions` that each have a `target`.",
        location: parsed.locate("/overlay"),
      });
    }
    overlays.push({ ...parsed, path, value: { ...value, actions: value.actions } });
  }
  return overlays;
}
