import type { Call } from "../core/call.js";
import type { Part } from "../base/content.js";
import { ToolError } from "../../contract/errors.js";
import { mediaKind } from "./parts.js";
import { type Cut, shrink } from "./shrink.js";

export const MAX_RESULT_CHARACTERS = 30_000;
/** What a note on the cuts may take of that. */
const NOTE_CHARACTERS = 3000;
const MAX_LISTED_CUTS = 8;
const MAX_PATH_LENGTH = 100;
const MAX_INLINE_BYTES = 1024 * 1024;

export type SaveFile = (
  folder: string,
  name: string,
  mediaType: string,
  content: Uint8Array | string,
) => Promise<string>;

type JsonObject = Record<string, unknown>;

/** Adds a note of ours to a result, under a longer key if the reply has that one. */
export function withNote(object: JsonObject, key: string, note: unknown): JsonObject {
  return Object.hasOwn(object, key)
    ? withNote(object, `_${key}`, note)
    : { ...object, [key]: note };
}

async function save(
  folder: string,
  name: string,
  mediaType: string,
  content: Uint8Array | string,
): Promise<string> {
  return (await import("../node/save-file.js")).saveFile(folder, name, mediaType, content);
}

/** Cuts a masked value down to `limit`, and says what was cut and how to get the rest. */
export async function cutToFit(
  call: Call,
  object: JsonObject,
  options: { limit: number; advice: string; whole: { text: string; mediaType: string } },
): Promise<JsonObject> {
  const { value, cuts } = shrink(object, Math.max(options.limit - NOTE_CHARACTERS, 0));
  const { filesDir } = call.services.settings;
  const { text, mediaType } = options.whole;
  // The part that fits is still worth having when the disk is not.
  const file =
    filesDir &&
    (await save(filesDir, call.capability, mediaType, text).catch((err: unknown) =>
      call.logger().warn({ err }, "A long result could not be saved in MCP_FILES_DIR"),
    ));
  const listed = cuts
    .slice(0, MAX_LISTED_CUTS)
    .map((cut): Cut => ({ ...cut, path: cut.path.slice(0, MAX_PATH_LENGTH) }));
  const whole = file
    ? "The whole of it is in `file`."
    : "With MCP_FILES_DIR set, the whole would be saved there.";
  return withNote(value, "_truncated", {
    message: `Incomplete: ${text.length} characters were cut to fit ${MAX_RESULT_CHARACTERS}.`,
    cut: listed,
    moreCuts: cuts.length - listed.length || undefined,
    hint: `${options.advice} ${whole}`,
    file,
  });
}

/** Replaces a binary that is too large to send by word of where it was saved. */
export async function saveIfLarge(call: Call, part: Part): Promise<Part> {
  if (part.kind !== "binary") return part;
  const { filesDir } = call.services.settings;
  const { bytes, mediaType, filename } = part;
  // Hosts show images and play audio. Other base64 only fills the model's context.
  const prefersDisk = filesDir !== undefined && !mediaKind(mediaType);
  if (bytes.length <= (prefersDisk ? MAX_RESULT_CHARACTERS * 0.75 : MAX_INLINE_BYTES)) return part;

  const problem = `The call succeeded, but its reply (${mediaType}, ${bytes.length} bytes) is too large to send`;
  if (filesDir === undefined) {
    throw new ToolError("TOO_LARGE", `${problem}, and MCP_FILES_DIR is not set.`, {
      hint: "The operator can set MCP_FILES_DIR to a folder for downloads.",
    });
  }
  const path = await save(filesDir, filename ?? call.capability, mediaType, bytes).catch(
    (cause: NodeJS.ErrnoException) => {
      throw new ToolError("TOO_LARGE", `${problem}, and could not be saved (${cause.code}).`, {
        hint: "The operator should check that MCP_FILES_DIR is a writable folder.",
        cause,
      });
    },
  );
  return { kind: "json", value: { saved: true, path, mediaType, bytes: bytes.length } };
}
