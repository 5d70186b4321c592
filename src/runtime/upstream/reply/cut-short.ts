import { type RawResponse, UnreadReply } from "../net/transport.js";

const OPENS_JSON = /^\s*(?:\{\s*(?:"|$)|\[\s*(?:[[{"\d-]|true|false|null|$))/;

/**
 * A body with no length and no chunks ends when its connection closes, so the transport cannot tell
 * that some of it is missing. JSON can: it leaves a bracket open.
 */
export function refuseCutJson({ status, headers }: RawResponse, text: string): void {
  const isFramed =
    "content-length" in headers || /chunked/i.test(String(headers["transfer-encoding"]));
  if (isFramed || status >= 300 || !OPENS_JSON.test(text) || !endsInside(text)) return;
  throw new UnreadReply(
    "UPSTREAM_UNAVAILABLE",
    `The API answered ${status}, but the connection closed before the end of its JSON.`,
    { status },
  );
}

function endsInside(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (inString && character === "\\") index += 1;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "{" || character === "[") depth += 1;
    else if (character === "}" || character === "]") depth -= 1;
  }
  return depth > 0;
}
