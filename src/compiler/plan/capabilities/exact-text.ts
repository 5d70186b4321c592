import type { ApiOperation } from "../../api/api.js";
import { essenceOf } from "../../api/media-type.js";
import type { Envelope } from "../../../contract/api-settings.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { EntryScope } from "../context.js";

/** Whether a reply that is declared as text or a file is passed on without looking for JSON in it. */
export function keepsText(
  { planning, section }: EntryScope,
  { api, reply }: ApiOperation,
  entry: ToolEntry,
  envelope: Envelope | false | undefined,
): boolean {
  const { settings, stringsMayBeJson } = planning;
  // On text, `select` would keep everything, and so show what it was meant to leave out.
  if (!reply.holds || (entry.select && !entry.handler)) return false;
  const isString = reply.holds === "text" && reply.mediaTypes.every(isLabelOfString);
  if (isString && stringsMayBeJson.has(api)) return false;
  const readsValue = entry.handler === true || section === "prompts" || Boolean(envelope);
  return settings.get(api)?.exactText === true || !readsValue;
}

function isLabelOfString(mediaType: string): boolean {
  return ["text/plain", "text/html"].includes(essenceOf(mediaType));
}
