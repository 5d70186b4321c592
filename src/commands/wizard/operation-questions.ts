import type { ApiOperation } from "../../compiler/api/api.js";
import { parseSelector, selectorsOf } from "../../compiler/api/selector.js";
import { capabilityCounts } from "../create/next-steps.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import { reasonToSkip, type OperationSelection } from "../../compiler/plan/assign.js";
import { isReadOnly } from "../../compiler/plan/effects/effects.js";
import { type EntryKind, KINDS } from "../add/entry.js";
import { oneLine } from "../../base/line.js";
import { counted } from "../../base/plural.js";
import type { Asker, Choice } from "./asker.js";
import {
  byTag,
  KIND_MEANINGS,
  operationLabel,
  type Roles,
  selectionOf,
  suggestedKind,
} from "./roles.js";

const SUGGESTIONS_SHOWN = 5;

/** Asks by tag first, and by operation only on request, since an API may have thousands. */
export async function askOperations(
  ask: Asker,
  operations: ApiOperation[],
): Promise<OperationSelection> {
  const tags = byTag(operations);
  const chosen = await ask.some(
    "tags",
    `${counted(operations.length, "operation")} under ${counted(tags.size, "tag")}. Which tags should the server expose?`,
    [...tags].map(([tag, members]) => ({
      value: tag,
      name: `${tag} (${members.length})`,
      description: members.map(({ route }) => route).join(", "),
      checked: true,
    })),
    1,
  );
  const exposed = chosen
    .flatMap((tag) => tags.get(tag) ?? [])
    .filter((each) => !reasonToSkip(each));
  const roles: Roles = new Map(exposed.map((operation) => [operation, "tool"]));

  ask.say(KINDS.map((kind) => `  A ${kind} is ${KIND_MEANINGS[kind]}.`).join("\n"));
  for (;;) {
    const suggested = [...roles.keys()].filter(
      (each) => roles.get(each) === "tool" && suggestedKind(each) !== "tool",
    );
    const step = await ask.one("step", `That makes ${summary(operations, roles)}.`, [
      { value: "done" as const, name: "Go ahead" },
      { value: "tag" as const, name: "Choose and assign the operations of a tag" },
      { value: "selector" as const, name: "Assign by path or name, such as GET /pets/**" },
      ...(suggested.length > 0 ? [suggestionsChoice(suggested)] : []),
    ]);
    if (step === "done") return selectionOf(operations, roles);
    if (step === "tag") await reviewTag(ask, tags, roles);
    else if (step === "selector") await assignBySelector(ask, operations, roles);
    else await reviewSuggestions(ask, suggested, roles);
  }
}

function summary(operations: ApiOperation[], roles: Roles): string {
  const count = (kind?: EntryKind): number =>
    operations.filter((each) => roles.get(each) === kind).length;
  const counts = capabilityCounts(count("tool"), count("resource"), count("prompt"));
  return count() > 0 ? `${counts}, with ${count()} left out` : counts;
}

function suggestionsChoice(suggested: ApiOperation[]): Choice<"suggestions"> {
  return {
    value: "suggestions",
    name: `See ${counted(suggested.length, "suggestion")} for resources and prompts`,
    description: suggested.slice(0, SUGGESTIONS_SHOWN).map(suggestionLabel).join(", "),
  };
}

function suggestionLabel(operation: ApiOperation): string {
  return `${operation.route} as a ${suggestedKind(operation)}`;
}

async function reviewSuggestions(
  ask: Asker,
  suggested: ApiOperation[],
  roles: Roles,
): Promise<void> {
  const choices = suggested.map((each) => ({
    value: each.route,
    name: suggestionLabel(each),
    description: each.summary,
    checked: true,
  }));
  const taken = new Set(await ask.some("suggestions", "Which do you take?", choices));
  for (const each of suggested) if (taken.has(each.route)) roles.set(each, suggestedKind(each));
}

async function reviewTag(
  ask: Asker,
  tags: Map<string, ApiOperation[]>,
  roles: Roles,
): Promise<void> {
  const tag = await ask.one(
    "tag",
    "Which tag?",
    [...tags].map(([value, members]) => ({ value, name: `${value}: ${summary(members, roles)}` })),
  );
  const members = tags.get(tag) ?? [];
  const pick = async (
    kind: EntryKind,
    message: string,
    from: ApiOperation[],
  ): Promise<ApiOperation[]> => {
    if (from.length === 0) return [];
    const choices = from.map((each) => ({
      value: each.route,
      name: `${remark(each, kind)}${operationLabel(each)}`,
      checked: kind === "tool" ? roles.has(each) : roles.get(each) === kind,
      disabled: each.unsupported,
    }));
    const routes = new Set(await ask.some(`${kind}s`, message, choices));
    return from.filter(({ route }) => routes.has(route));
  };

  const exposed = await pick("tool", `Which operations of ${tag} should be exposed?`, members);
  const reads = exposed.filter((each) => isReadOnly(each));
  const resources = await pick("resource", "Which reads are resources, not tools?", reads);
  const others = reads.filter((each) => !resources.includes(each));
  const prompts = await pick("prompt", "Which of the other reads feed a prompt?", others);
  for (const each of members) roles.delete(each);
  for (const each of exposed) roles.set(each, "tool");
  for (const each of resources) roles.set(each, "resource");
  for (const each of prompts) roles.set(each, "prompt");
}

function remark(operation: ApiOperation, kind: EntryKind): string {
  if (kind === "tool") return operation.deprecated ? "(deprecated) " : "";
  return suggestedKind(operation) === kind ? "(suggested) " : "";
}

async function assignBySelector(
  ask: Asker,
  operations: ApiOperation[],
  roles: Roles,
): Promise<void> {
  const matching = (text: string): ApiOperation[] => operations.filter(parseSelector(text));
  const selector = await ask.text(
    "selector",
    "Which operations? tag:pets, GET /pets/**, /admin/** or an operationId (Enter goes back)",
    {
      check: (text) =>
        text === "" || matching(text).length > 0
          ? undefined
          : oneLine(`It matches no operation. ${suggest(text, selectorsOf(operations)) ?? ""}`),
    },
  );
  if (selector === "") return;
  const matches = matching(selector);
  const role = await ask.one("role", `It matches ${counted(matches.length, "operation")}.`, [
    ...KINDS.map((value) => ({ value, name: `As a ${value}: ${KIND_MEANINGS[value]}` })),
    { value: "none" as const, name: "Leave out" },
  ]);
  const fits = (each: ApiOperation): boolean =>
    role === "none" ||
    (!reasonToSkip(each, roles.has(each) || matches.length === 1) &&
      (role === "tool" || isReadOnly(each)));
  for (const each of matches.filter(fits)) {
    if (role === "none") roles.delete(each);
    else roles.set(each, role);
  }
  const unfit = matches.filter((each) => !fits(each)).length;
  if (unfit > 0)
    ask.say(
      `${counted(unfit, "operation")} cannot be a ${role}: a write, deprecated or unsupported.`,
    );
}
