import type { Server, ToolPlan } from "../../plan/server.js";
import { words } from "../../../base/case.js";
import { oneLine } from "../../../base/line.js";
import { about, type RawFinding } from "../finding.js";
import { otherLetters, otherSubject, subjectWords } from "./names.js";

/** No description longer than this is called vague. */
const LONGEST_VAGUE = 80;
const FEW_WORDS = 4;
const GENERATED_NOTES =
  /\n\n(?:The body requires: |Give only the fields to change|Deprecated\.|Requires: ).*$/;
const PLACEHOLDER = /^\W*(?:TODO|TBD|FIXME|[Ll]orem ipsum)\b/;
const FIX = "Write a `description` that says what it does, when to use it and what it returns.";

export function* checkDescriptions(server: Server): Iterable<RawFinding> {
  const owners = new Map<string, string>();
  for (const tool of server.tools) {
    const text = ownText(tool);
    const at = ["description"];
    const owner = owners.get(text);
    const flaw = flawOf(text, tool.name);
    if (text === "") {
      yield about(tool, {
        at,
        code: "missing-description",
        message: "has no description.",
        fix: FIX,
      });
    } else if (flaw) {
      const quoted = `"${oneLine(text).slice(0, LONGEST_VAGUE)}"`;
      yield about(tool, {
        at,
        severity: flaw === "vague" ? "warning" : "info",
        code: `${flaw}-description`,
        message:
          flaw === "vague"
            ? `has a vague description: ${quoted}.`
            : `has a description that adds little to its name: ${quoted}.`,
        fix: FIX,
      });
    } else if (owner === undefined) {
      owners.set(text, tool.name);
    } else {
      yield about(tool, {
        at,
        code: "duplicate-description",
        message: `has the same description as ${owner}.`,
        fix: "Say in each `description` when to choose it over the other, or remove one.",
      });
    }
  }

  for (const section of ["resources", "prompts"] as const) {
    for (const entry of server[section]) {
      if (entry.description && entry.description !== entry.operation?.source.route) continue;
      const fix = "Write a `description`: people choose resources and prompts by it.";
      yield about(
        entry,
        { code: "missing-description", message: "has no description.", fix },
        section,
      );
    }
  }
}

/** What an author wrote, without what the generator adds or falls back on. */
function ownText({ name, listing, operation }: ToolPlan): string {
  const { description, title } = listing.definition;
  const source = operation?.source;
  if (!source) {
    const isFallback = description === title && words(title).join("_") === name;
    return isFallback ? "" : description;
  }
  const said = description.replace(GENERATED_NOTES, "");
  return said === source.route ? "" : said;
}

function flawOf(text: string, name: string): "vague" | "thin" | undefined {
  if (PLACEHOLDER.test(text)) return "vague";
  if (text.length > LONGEST_VAGUE) return undefined;
  const subject = subjectWords(text);
  // A Chinese word is about two characters: 查询用户 says as little as "Get user".
  const letters = otherLetters(text).length;
  const length = letters > 0 ? letters / 2 + words(text).length : text.split(/\s+/).length;
  const otherWords = otherSubject(text).length / 2;
  if (subject.length + otherWords === 0 || length <= 2) return "vague";
  const named = new Set(subjectWords(name));
  const addsNothing = otherWords <= 1 && subject.every((word) => named.has(word));
  return addsNothing && length <= FEW_WORDS ? "thin" : undefined;
}
