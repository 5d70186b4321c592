import { capitalise, wordsInAnyScript } from "../../../base/case.js";
import { chineseFor, hasUse } from "../../../base/lexicon/lexicon.js";
import { clip, oneLine } from "../../../base/line.js";
import { ENTRY_KEYS, valuesOf } from "../../../base/manifest-keys.js";
import type { Access } from "../../../contract/catalog.js";
import type { ApiOperation, Api } from "../../api/api.js";
import type { CapabilityEntry } from "../../manifest/manifest.js";
import { groupTag } from "../naming/file-names.js";

/** Claude Code cuts a description at 2 KB. */
const LONGEST_DESCRIPTION = 2000;
const LONGEST_TITLE = 80;

const NO_SUBJECT = new RegExp(chineseFor("name.bareSummary"), "g");

/** What is listed of a resource or a prompt. */
export function describeEntry(
  name: string,
  entry: CapabilityEntry,
  source: ApiOperation | undefined,
): Omit<Access, "writes"> & { title: string; description?: string } {
  return {
    title: entry.title ?? titleOf(name, source),
    description: entry.description?.trim() ?? (source && describeOperation(source)),
    tags: entry.tags ?? (source && [groupTag(source)]),
    ...valuesOf(ENTRY_KEYS, entry),
  };
}

/** What the spec says an operation does, for a model. */
export function describeOperation(operation: ApiOperation, usage?: string): string {
  const { summary, description, deprecated, permissions, route } = operation;
  const repeats =
    summary !== undefined &&
    description?.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ""));
  const said = [repeats ? undefined : summary, description]
    .filter((text) => text !== undefined)
    .map((text, index) => (index === 0 ? withSubject(text, operation) : text))
    .join("\n\n");
  const notes = [
    usage,
    deprecated ? "Deprecated." : "",
    permissions ? `Requires: ${permissions.join(", ")}.` : "",
  ]
    .filter(Boolean)
    .join(" ");
  const text = clip(said || route, LONGEST_DESCRIPTION - notes.length - 2);
  return notes ? `${text}\n\n${notes}` : text;
}

export function titleOf(name: string, operation?: ApiOperation): string {
  const said = operation && withSubject(operation.summary ?? "", operation);
  const summary = oneLine(said ?? "").replace(/[.。]$/, "");
  return summary && summary.length <= LONGEST_TITLE
    ? summary
    : capitalise(name.replaceAll("_", " "));
}

/** 添加 or "List" fits every controller, so the tag has to say what is added or listed. */
function withSubject(text: string, { tags: [tag] }: ApiOperation): string {
  const isBare =
    text !== "" &&
    text.length <= 30 &&
    wordsInAnyScript(text.replace(NO_SUBJECT, " ")).every((word) =>
      hasUse(word, "name.bareSummary"),
    );
  if (!isBare || tag === undefined || tag === "default") return text;
  return /[^ -~]/.test(text) ? `${tag}：${text}` : `${tag}: ${text}`;
}

const LONGEST = 300;
/** What springdoc, springfox and FastAPI write when nobody has said anything. */
const PLACEHOLDER = /^(?:openapi definition|api documentation|fastapi|api|swagger|接口文档)$/i;

/** An API's title and the opening of its description, for a model that sees none of its tools. */
export function aboutApi(joined: Api): string | undefined {
  const named = Array.from(joined.named ?? [], ([name, api]) =>
    `${name} (${aboutOne(api)})`.replace(" ()", ""),
  );
  return [aboutOne(joined), ...named].filter(Boolean).join("; ") || undefined;
}

function aboutOne({ title = "", description = "" }: Api): string {
  const opening = description.split(/\n\s*\n/).find((paragraph) => !paragraph.startsWith("#"));
  const [name = "", text = ""] = [title, opening ?? ""].map(oneLine);
  const parts = text.includes(name) ? [text] : [name, text];
  const said = parts.filter((part) => part && !PLACEHOLDER.test(part)).join(": ");
  return clip(said, LONGEST);
}
