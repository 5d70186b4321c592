import type { ApiOperation } from "../../compiler/api/api.js";
import {
  coveringSelectors,
  reasonToSkip,
  type OperationSelection,
} from "../../compiler/plan/assign.js";
import { isReadOnly } from "../../compiler/plan/effects/effects.js";
import { groupTag } from "../../compiler/plan/naming/file-names.js";
import type { EntryKind } from "../add/entry.js";
import { groupBy, sortedBy } from "../../base/order.js";
import { segments } from "../../compiler/plan/words/words.js";
import { singular } from "../../base/singular.js";

/** What each operation is exposed as. One that is absent is left out. */
export type Roles = Map<ApiOperation, EntryKind>;

export const KIND_MEANINGS: Record<EntryKind, string> = {
  tool: "an action that the model chooses",
  resource: "read-only context that the application loads",
  prompt: "a template that the user picks",
};

const REFERENCE_DATA =
  /^(about|catalog(ue)?|category|changelog|config(uration)?|country|currency|dict(ionary)?|doc|document|enum|glossary|inventory|language|license|metadata|readme|region|schema|setting|specialty|term|type|version)$/;
const BRIEFINGS = /^(briefing|digest|overview|report|summary)$/;

/** A model can call only tools by itself, so a doubtful operation stays a tool. */
export function suggestedKind(operation: ApiOperation): EntryKind {
  const needsMoreThanPath = operation.parameters.some(
    (parameter) => parameter.required && parameter.in !== "path",
  );
  if (operation.method !== "GET" || !isReadOnly(operation) || needsMoreThanPath) return "tool";
  const subject = singular(segments(operation).at(-1)?.at(-1) ?? "");
  if (BRIEFINGS.test(subject)) return "prompt";
  const { mediaTypes } = operation.reply;
  const isDocument =
    mediaTypes.length > 0 &&
    mediaTypes.every((type) => /^(text\/(markdown|html|csv)|image\/|application\/pdf)/.test(type));
  return isDocument || REFERENCE_DATA.test(subject) ? "resource" : "tool";
}

export function byTag(operations: readonly ApiOperation[]): Map<string, ApiOperation[]> {
  return groupBy(
    sortedBy(operations, (each) => groupTag(each).toLowerCase()),
    groupTag,
  );
}

export function operationLabel({ route, summary }: ApiOperation): string {
  return summary ? `${route} - ${summary}` : route;
}

/** A few flags that give exactly these roles, so that the answers can be repeated as a command. */
export function selectionOf(operations: readonly ApiOperation[], roles: Roles): OperationSelection {
  const withRole = (kind?: EntryKind): ApiOperation[] =>
    operations.filter((operation) => roles.get(operation) === kind);
  /** Selectors for `wanted`. They may also match what is skipped in any case. */
  const cover = (wanted: ApiOperation[], mayMatch = wanted): string[] => {
    const skipped = withRole(undefined).filter((each) => reasonToSkip(each));
    // What is skipped by default is exposed only by name.
    const byName = wanted.filter((each) => reasonToSkip(each));
    const others = wanted.filter((each) => !byName.includes(each));
    return [
      ...coveringSelectors(operations, others, [...mayMatch, ...skipped]),
      ...coveringSelectors(operations, byName, []),
    ];
  };

  const tools = withRole("tool");
  const exclude = cover(withRole(undefined).filter((each) => !reasonToSkip(each)));
  const include = cover(tools.length > 0 ? tools : [...roles.keys()], [...roles.keys()]);
  const isInclusive = tools.some((each) => reasonToSkip(each)) || include.length < exclude.length;
  return {
    ...(isInclusive && include.length > 0 ? { include } : { exclude }),
    resource: cover(withRole("resource")),
    prompt: cover(withRole("prompt")),
  };
}
