import type { Envelope } from "../../../contract/api-settings.js";
import type { ReplyContent } from "../types.js";
import { decodeText } from "./charset.js";
import { judgeEnvelope, type Verdict } from "./envelope.js";
import { parseJson } from "./json.js";

const MAX_FAILURE_SIZE = 64 * 1024;

/**
 * A handler that fails after it has set a download's headers sends its envelope under them, and
 * that would pass for the spreadsheet. Undefined for any real file, and for one named as JSON.
 */
export function failedDownload(
  envelope: Envelope,
  content: ReplyContent,
  status: number,
): { content: ReplyContent; verdict: Verdict & { ok: false } } | undefined {
  const text = textOf(content);
  const value = text !== undefined && /^\s*\{/.test(text) ? parseJson(text) : undefined;
  const verdict = judgeEnvelope(envelope, value, status);
  return verdict?.ok === false ? { content: { kind: "json", value }, verdict } : undefined;
}

function textOf(content: ReplyContent): string | undefined {
  if (content.kind === "text")
    return content.text.length <= MAX_FAILURE_SIZE ? content.text : undefined;
  if (content.kind !== "binary" || content.bytes.length > MAX_FAILURE_SIZE) return undefined;
  if (/\.json$/i.test(content.filename ?? "")) return undefined;
  return decodeText(Buffer.from(content.bytes), "");
}
