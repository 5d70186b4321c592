import type { ApiOperation } from "../api/api.js";
import { asRoute, headOf, routePathOf } from "../api/selector.js";
import type { Amendment } from "../plan/server.js";
import { words } from "../../base/case.js";
import { memoize } from "../../base/lazy.js";
import { digest } from "./record.js";
import { recordsIn, type OperationRecord, type Surface } from "./surface.js";
import { singular } from "../../base/singular.js";

export type LostOperation = Extract<Amendment, { kind: "vanished" | "rebound" }>;

/** Where an operation may have gone, likeliest first. */
export interface Move {
  /** The route it had, where that is known. */
  from?: string;
  candidates: string[];
  /** The first candidate is beyond reasonable doubt. */
  certain: boolean;
}

interface Trace extends OperationRecord {
  /** The names of its query and header parameters. Unknown without a lock. */
  parameters?: string[];
}

const WORTH_SUGGESTING = 2;
const WORTH_FOLLOWING = 4;
const CLEAR_LEAD = 2;
/** The same Java method outweighs any likeness of paths. Its overloads tie, and the rest decides. */
const SAME_METHOD = 12;
/** An id made only of these identifies nothing, since frameworks give it to the first such endpoint. */
const STOCK_WORDS = new Set(
  "get post put patch delete using list find all by id one create update save add remove edit query page search info detail index show read handle export import count batch".split(
    " ",
  ),
);

/** Looks for lost operations among those that the last run did not expose. */
export function findMoves(
  lost: LostOperation[],
  operations: ApiOperation[],
  surface: Surface | undefined,
): Map<LostOperation, Move> {
  const present = new Set(operations.map(({ route }) => route));
  const known = recordedRoutes(surface);
  const newcomers = operations
    .filter(({ route, unsupported }) => !known.has(route) && unsupported === undefined)
    .map((operation) => ({ operation, path: analyse(operation.route) }));
  const traces = new Map(lost.map((each) => [each, traceOf(each, surface)]));

  const rankings = new Map<string, { route: string; score: number }[]>();
  for (const trace of traces.values()) {
    if (!trace || present.has(trace.route) || rankings.has(trace.route)) continue;
    const path = analyse(trace.route);
    const ranking = newcomers
      .map((next) => ({
        route: next.operation.route,
        score: comparePaths(path, next.path) + compareRest(trace, next.operation),
      }))
      .filter(({ score }) => score >= WORTH_SUGGESTING)
      .sort((a, b) => b.score - a.score);
    rankings.set(trace.route, ranking.slice(0, 3));
  }

  const moveOf = (from: string | undefined): Move => {
    if (from === undefined) return { candidates: [], certain: false };
    // Only its operationId changed.
    if (present.has(from)) return { from, candidates: [from], certain: true };
    const ranking = rankings.get(from) ?? [];
    const [best] = ranking;
    if (!best) return { from, candidates: [], certain: false };
    const close = ranking.filter(({ score }) => best.score - score < CLEAR_LEAD);
    const isContested = [...rankings].some(
      ([other, [theirs]]) =>
        other !== from && theirs?.route === best.route && best.score - theirs.score < CLEAR_LEAD,
    );
    const certain =
      best.score >= WORTH_FOLLOWING &&
      close.length === 1 &&
      !isContested &&
      isSameAction(from, best.route);
    return { from, candidates: close.map(({ route }) => route), certain };
  };
  return new Map(lost.map((each) => [each, moveOf(traces.get(each)?.route)]));
}

function recordedRoutes(surface: Surface | undefined): Set<string | undefined> {
  return new Set(
    recordsIn(surface).flatMap((each) => [each.operation?.route, ...Object.keys(each.uses ?? {})]),
  );
}

function traceOf(lost: LostOperation, surface: Surface | undefined): Trace | undefined {
  const route = lost.kind === "rebound" ? lost.route : asRoute(lost.reference);
  const fits = (record: OperationRecord): boolean =>
    route === undefined ? isId(record, lost.reference) : record.route === route;
  const records = recordsIn(surface);
  for (const { operation, arguments: args } of records) {
    if (!operation || !fits(operation)) continue;
    const origins = Object.values(args).map(({ from = "" }) => from);
    return { ...operation, parameters: origins.filter((from) => /^(query|header)\./.test(from)) };
  }
  const used = records.flatMap((record) => Object.values(record.uses ?? {})).find(fits);
  return used ?? (route === undefined ? undefined : { route });
}

function isId({ route, operationId }: OperationRecord, reference: string): boolean {
  // The head of a named API's route, less its method, is what may come before the id.
  const api = headOf(route).replace(/\S+$/, "");
  return operationId !== undefined && [operationId, api + operationId].includes(reference);
}

interface PathFacts {
  method: string;
  /** With the names of its parameters left out. */
  template: string;
  /** The template, less `/api` and versions. */
  core: string;
  words: Set<string>;
}

function unnamed(path: string): string {
  return path.replace(/\{[^}]*\}/g, "{}");
}

/** A path, route or selector without what a plain move changes: parameters' names, `/api` and versions. */
export function coreOf(path: string): string {
  return unnamed(path).replace(/\/(?:api|rest|v\d[\w.]*)(?=\/|$)/gi, "");
}

function analyse(route: string): PathFacts {
  const template = unnamed(routePathOf(route)).replace(/\/$/, "");
  const core = coreOf(template);
  return { method: headOf(route), template, core, words: new Set(words(core).map(singular)) };
}

function comparePaths(old: PathFacts, next: PathFacts): number {
  const penalty = old.method === next.method ? 0 : 4;
  if (old.template === next.template) return (penalty ? 4 : 7) - penalty;
  if (old.core === next.core) return 4 - penalty;
  const [short = "", long = ""] = [old.core, next.core].sort((a, b) => a.length - b.length);
  const holes = (path: string): number => path.split("{}").length;
  const hasSameHoles = holes(short) === holes(long);
  if (old.words.size > 0 && long.endsWith(short) && hasSameHoles) return 2 - penalty;
  const shared = [...old.words].filter((word) => next.words.has(word)).length;
  const overlap = shared / Math.max(old.words.size, next.words.size, 1);
  return (overlap >= 0.5 ? overlap : 0) - (hasSameHoles ? 0 : 1) - penalty;
}

function compareRest(old: Trace, next: ApiOperation): number {
  let score = old.method !== undefined && old.method === next.origin?.method ? SAME_METHOD : 0;
  if (old.operationId !== undefined && old.operationId === next.operationId) {
    const isTelling = words(old.operationId).some(
      (word) => !STOCK_WORDS.has(word) && /\D/.test(word),
    );
    score += isTelling ? 3 : 0.5;
  }
  const parameters = next.parameters
    .filter((each) => each.in === "query" || each.in === "header")
    .map((each) => `${each.in}.${each.name}`);
  if (old.parameters?.toSorted().join() === parameters.sort().join()) score += 1;
  if (old.summary !== undefined && old.summary === summaryOf(next)) score += 1.5;
  return score;
}

const summaryOf = memoize((operation: ApiOperation) => digest(operation.summary));

/** A move must never silently turn a read into a write, a write into a deletion, or one API into another. */
function isSameAction(from: string, to: string): boolean {
  const action = (route: string): string => headOf(route).replace(/\b(POST|PUT|PATCH)$/, "write");
  return action(from) === action(to);
}
