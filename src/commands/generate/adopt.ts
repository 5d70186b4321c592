import type { Api, ApiOperation } from "../../compiler/api/api.js";
import { parseSelector } from "../../compiler/api/selector.js";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import {
  addArguments,
  commentOutEntries,
  type EntryName,
  repointEntries,
  type Repointing,
} from "../../compiler/manifest/edit/entry.js";
import { addEntries, addSkips } from "../../compiler/manifest/edit/add.js";
import type { ParsedManifest } from "../../compiler/manifest/parse.js";
import { draftEntry, reasonToSkip } from "../../compiler/plan/assign.js";
import { groupTag } from "../../compiler/plan/naming/file-names.js";
import {
  nameEntries,
  nameOperations,
  type NamingOptions,
} from "../../compiler/plan/naming/names.js";
import { sharedPrefix } from "../../compiler/plan/naming/name-words.js";
import { isNameVerb, isSaidIn } from "../../compiler/plan/naming/path-parts.js";
import { words } from "../../base/case.js";
import type { Amendment, Plan } from "../../compiler/plan/server.js";
import { coreOf, findMoves, type LostOperation, type Move } from "../../compiler/diff/moves.js";
import type { ManifestEdit } from "../../compiler/write/report.js";
import { SECTIONS, type Surface } from "../../compiler/diff/surface.js";
import type { JsonObject } from "../../base/json.js";

export interface Adoption {
  text: string;
  edits: ManifestEdit[];
}

const isLost = (amendment: Amendment): amendment is LostOperation => amendment.kind !== "collision";
const keyOf = ({ section, name }: EntryName): string => `${section} ${name}`;

/** The plan's diagnostics, with each vanished operation's likely new path as its fix. */
export function withLikelyMoves(plan: Plan, api: Api | undefined, surface?: Surface): Diagnostic[] {
  const lost = plan.amendments.filter((each) => each.kind === "vanished");
  if (lost.length === 0) return plan.diagnostics;
  const fixes = new Map<Diagnostic, string>();
  for (const [{ diagnostic }, move] of findMoves(lost, api?.operations ?? [], surface)) {
    fixes.set(diagnostic, advise(move, diagnostic.fix));
  }
  return plan.diagnostics.map((each) => ({ ...each, fix: fixes.get(each) ?? each.fix }));
}

/** Settles the errors that need no judgement: moves, vanished operations and collisions. */
export function amend(
  text: string,
  amendments: Amendment[],
  api: Api,
  surface?: Surface,
): Adoption {
  const moves = findMoves(amendments.filter(isLost), api.operations, surface);
  const dropped = new Map<string, EntryName & { note: string }>();
  for (const [{ section, name, reference }, { certain, candidates }] of moves) {
    if (certain) continue;
    const guess = candidates.length > 0 ? ` It may now be ${candidates.join(" or ")}.` : "";
    const note = `${reference} is no longer in the source.${guess}`;
    dropped.set(keyOf({ section, name }), { section, name, note });
  }
  const repointed = [...moves].flatMap(([lost, { candidates }]): Repointing[] =>
    candidates[0] === undefined || dropped.has(keyOf(lost))
      ? []
      : [{ ...lost, route: candidates[0] }],
  );
  const aliased = new Map<string, EntryName & { args: JsonObject }>();
  const collisions = amendments
    .filter((each) => each.kind === "collision")
    .filter((each) => !dropped.has(keyOf(each)));
  for (const { section, name, alias, from } of collisions) {
    const key = keyOf({ section, name });
    aliased.set(key, { section, name, args: { ...aliased.get(key)?.args, [alias]: { from } } });
  }

  const edited = addArguments(repointEntries(text, repointed), [...aliased.values()]);
  return {
    text: commentOutEntries(edited, [...dropped.values()]),
    edits: [
      ...repointed.map((each) =>
        edit("moved", each, `now uses ${each.route}, not ${each.reference}`),
      ),
      ...collisions.map((each) => edit("aliased", each, `takes ${each.from} as ${each.alias}`)),
      ...[...dropped.values()].map((each) =>
        edit("commented-out", each, `was commented out: ${each.note}`),
      ),
    ],
  };
}

/** Gives each unassigned operation a place. `reserved` names must not pass to another operation. */
export function assign(
  { text, manifest }: ParsedManifest,
  plan: Plan,
  api: Api,
  reserved: string[],
): Adoption {
  const wasSkipped = movedSkips(manifest.skip ?? [], api);
  const skips = plan.unassigned.flatMap((operation) => {
    const reason = wasSkipped(operation) ?? reasonToSkip(operation);
    return reason === undefined ? [] : [{ selector: operation.route, reason }];
  });
  const skipped = new Set(skips.map(({ selector }) => selector));
  const operations = plan.unassigned.filter(({ route }) => !skipped.has(route));
  const inUse = SECTIONS.flatMap((section) => plan.server[section].map(({ name }) => name));
  const names = nameEntries(operations, { taken: [...inUse, ...reserved], ...namingOf(plan) });
  const entries = operations.map((operation) => ({
    section: "tools" as const,
    name: names.get(operation.route) ?? "",
    route: operation.route,
    value: draftEntry(operation, api),
    tag: groupTag(operation),
    curated: curationNote(operation),
  }));
  return {
    text: addSkips(addEntries(text, "tools", entries), skips),
    edits: [
      ...entries.map((entry) =>
        edit(
          "added",
          entry,
          `was added for ${entry.route}${effectNote(entry.value)}${entry.curated}`,
        ),
      ),
      ...skips.map(({ selector, reason }) =>
        edit("skipped", { section: "skip", name: selector }, `was put under skip: ${reason}`),
      ),
    ],
  };
}

function curationNote({ curation }: ApiOperation): string {
  return curation?.sources.length ? `, following ${curation.sources.join(" and ")}` : "";
}

function effectNote(drafted: string | JsonObject): string {
  return typeof drafted === "object" && drafted.readOnly
    ? ", as read-only, since it only queries"
    : "";
}

/** Gives the reason to skip an operation that was skipped before its path changed. */
function movedSkips(skip: string[], api: Api): (operation: ApiOperation) => string | undefined {
  const routes = new Set(api.operations.map(({ route }) => route));
  const stale = skip
    .filter((selector) => !routes.has(selector) && !api.operations.some(parseSelector(selector)))
    .map((selector) => ({ selector, matches: parseSelector(coreOf(selector)) }));
  return (operation) => {
    const plain = { ...operation, route: coreOf(operation.route) };
    const old = stale.find(({ matches }) => matches(plain));
    return old && `moved from ${old.selector}`;
  };
}

/** The prefix that `create` added and the one that it dropped, inferred from the tools' names. */
function namingOf({ server }: Plan): NamingOptions {
  const tools = server.tools.flatMap(({ name, operation }) =>
    operation ? [{ name, operation: operation.source }] : [],
  );
  const operations = [...new Set(tools.map(({ operation }) => operation))];
  const shared = sharedPrefix(operations);
  const keeping = tools.filter(({ name }) => `_${name}`.includes(`_${shared.join("_")}_`));
  const without = keeping.length < tools.length / 2 && tools.length > 1 ? shared : undefined;
  const plain = nameOperations(operations, { without });
  const prefixes = tools.flatMap(({ name, operation }) => {
    const ending = `_${plain.get(operation.route)}`;
    if (name.endsWith(ending)) return name.slice(0, -ending.length);
    // The rest may have been named otherwise, so take what comes before the operation's own words.
    const own = words(`${operation.operationId ?? ""} ${operation.route}`);
    const parts = name.split("_");
    const end = parts.findIndex((word) => isNameVerb(word) || isSaidIn(own, [word]));
    return end > 0 ? parts.slice(0, end).join("_") : [];
  });
  const isShared = (prefix: string): boolean =>
    tools.filter(({ name }) => name.startsWith(`${prefix}_`)).length > tools.length / 2;
  return { prefix: [...new Set(prefixes)].find(isShared), without };
}

function advise({ candidates, certain }: Move, otherwise = ""): string {
  if (certain) {
    return `It is now ${candidates[0]}. Write that here, or run "mcpkiln generate --adopt" to do so.`;
  }
  const adopt =
    'Or run "mcpkiln generate --adopt", which comments the entry out with its settings.';
  if (candidates.length > 0)
    return `It may now be ${candidates.join(" or ")}: if so, write that here. ${adopt}`;
  return otherwise.includes("--adopt")
    ? otherwise
    : `${otherwise || "Correct or remove the entry."} ${adopt}`;
}

function edit(
  action: ManifestEdit["action"],
  { section, name }: Pick<ManifestEdit, "section" | "name">,
  what: string,
): ManifestEdit {
  return { action, section, name, message: `${name} ${what}` };
}
