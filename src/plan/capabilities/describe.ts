import type { ApiOperation } from "../../api/api.js";
import { capitalise } from "../../text/case.js";
import { clip, oneLine } from "../../text/line.js";

/** Claude Code cuts a description at 2 KB. */
const LONGEST_DESCRIPTION = 2000;
const LONGEST_TITLE = 80;

/** What the spec says an operation does, for a model. */
export function describeOperation(operation: ApiOperation, usage?: string): string {
  const { summary, description, deprecated, permissions, route } = operation;
  const repeats =
    summary !== undefined &&
    description?.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ""));
  const said = [repeats ? undefined : summary, description]
    .filter((text) => text !== undefined)
    .join("\n\n");
  const notes = [
    usage,
    deprecated ? "Deprecated." : "",
    permissions ? `Requires: ${permissions.join(", ")}.` : "",
  ]
    .filter(Boolean)
    .join(" ");
  const text = clip(tidy(said) || route, LONGEST_DESCRIPTION - notes.length - 2);
  return notes ? `${text}\n\n${notes}` : text;
}

export function titleOf(name: string, operation?: ApiOperation): string {
  const summary = oneLine(operation?.summary ?? "").replace(/[.。]$/, "");
  return summary && summary.length <= LONGEST_TITLE
    ? summary
    : capitalise(name.replaceAll("_", " "));
}

/** Link targets and layout tags cost tokens and tell a model nothing. */
function tidy(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/\[([^\]\n]{1,200})\]\((?:https?:\/\/|#|\/)[^\s)]*\)/g, "$1")
    .replace(/<\/?(?:code|strong|em|b|i)>|<a href[^<>]*>|<\/a>/g, "")
    .replace(/<\/?p>|<br\s*\/?>/g, "\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
