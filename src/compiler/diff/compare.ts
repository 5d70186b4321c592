import type { Section } from "../plan/server.js";
import { sortedBy } from "../../base/order.js";
import { liftedMasks, type MaskingComparison, maskingComparison } from "./compare-masking.js";
import type { RuleChange } from "./compare-rules.js";
import {
  compareOperations,
  compareServers,
  compareSettings,
  isWithinAny,
  risk,
  risksOfNew,
  type Surfaces,
} from "./compare-settings.js";
import { isComplete, SECTIONS, type CapabilityRecord, type Surface } from "./surface.js";
import { ShapeComparer, type Difference } from "./compare-shapes.js";
import type { Shape } from "./shape.js";

interface PlacedFinding extends RuleChange {
  /** `uses` is an operation that the agent does not see, which a handler or a guard calls. */
  part: "capability" | "argument" | "reply" | "uses";
  /** The argument or reply field, such as `address.lines[].text`. */
  path?: string;
  /** With `uses`, the operation. */
  route?: string;
}

export interface ChangeDetail extends Omit<PlacedFinding, "widens"> {
  risky: boolean;
}

export interface CapabilityChange {
  /** `server` stands for what concerns every tool. */
  section: Section | "server";
  name: string;
  change: "added" | "removed" | "changed";
  breaking: boolean;
  risky: boolean;
  route?: string;
  /** The handler that has to be written, checked or removed because of this. */
  handler?: string;
  details: ChangeDetail[];
}

type Change = Omit<CapabilityChange, "section" | "name">;

interface Comparison extends Surfaces {
  shapes: ShapeComparer;
  masking: MaskingComparison;
}

const ANY: Shape = { type: "any" };

/** What an agent that used the old server would notice in the new one, and what its owner should. */
export function compareSurfaces(before: Surface, after: Surface): CapabilityChange[] {
  const shapes = new ShapeComparer(before.schemas, after.schemas);
  const comparison = {
    before,
    after,
    shapes,
    masking: maskingComparison({ before, after }, shapes),
  };
  const changes: CapabilityChange[] = [];
  const add = (section: CapabilityChange["section"], name: string, change?: Change): void => {
    if (change) changes.push({ section, name, ...change });
  };
  for (const section of SECTIONS) {
    const olds = new Map(Object.entries(before[section]));
    const nexts = new Map(Object.entries(after[section]));
    for (const name of sortedBy(new Set([...olds.keys(), ...nexts.keys()]), String))
      add(section, name, compareCapability(olds.get(name), nexts.get(name), comparison));
  }
  if (isComplete(before) && (before.code ?? after.code)) {
    const none = { ...(after.code ?? before.code), uses: {}, arguments: {} };
    add("server", "uses", compareCapability(before.code ?? none, after.code ?? none, comparison));
  }
  add("server", "settings", changeOf(compareServers(comparison).map(ofCapability)));
  add("server", "masking", changeOf(liftedMasks(comparison).map(ofCapability)));
  if (before.toolMode !== undefined && before.toolMode !== after.toolMode) {
    const message = `MCP_TOOLS=auto now means ${after.toolMode}, not ${before.toolMode}, which changes the tools that are listed`;
    add(
      "server",
      "tool mode",
      changeOf([ofCapability({ kind: "setting", breaking: true, message })]),
    );
  }
  return changes;
}

function changeOf(findings: PlacedFinding[]): Change | undefined {
  if (findings.length === 0) return undefined;
  const details = findings.map(({ widens: _widens, risky = false, ...rest }) => ({
    ...rest,
    risky,
  }));
  return {
    change: "changed",
    breaking: details.some(({ breaking }) => breaking),
    risky: details.some(({ risky }) => risky),
    details,
  };
}

function compareCapability(
  before: CapabilityRecord | undefined,
  after: CapabilityRecord | undefined,
  comparison: Comparison,
): Change | undefined {
  const { operation, handler } = after ?? before ?? {};
  const route = operation?.route;
  if (!before || !after) {
    const { risky = false, details = [] } =
      changeOf(after ? risksOfNew(after).map(ofCapability) : []) ?? {};
    return {
      change: after ? "added" : "removed",
      breaking: !after,
      risky,
      route,
      handler,
      details,
    };
  }
  const settings = [
    ...comparison.masking(before, after),
    ...compareSettings(before, after, comparison),
  ];
  const change = changeOf([
    ...settings.map(ofCapability),
    ...compareArguments(before, after, comparison),
    ...compareReplies(before, after, comparison),
    ...compareUses(before, after, comparison),
  ]);
  if (!change) return undefined;
  const concernsHandler =
    handler !== before.handler ||
    change.details.some(({ part, kind }) => part !== "capability" && kind !== "text");
  return { ...change, route, handler: concernsHandler ? (handler ?? before.handler) : undefined };
}

function compareArguments(
  before: CapabilityRecord,
  after: CapabilityRecord,
  comparison: Comparison,
): PlacedFinding[] {
  const { shapes } = comparison;
  const isWrite = after.operation?.effect !== undefined;
  const details: PlacedFinding[] = [];
  const olds = new Map(Object.entries(before.arguments));
  const nexts = new Map(Object.entries(after.arguments));
  for (const [path, old] of Object.entries(before.arguments)) {
    const next = nexts.get(path);
    const [heir] =
      [...nexts].find(([name, { from }]) => from && from === old.from && !olds.has(name)) ?? [];
    const note = (
      kind: PlacedFinding["kind"],
      breaking: boolean,
      message: string,
      risky = false,
    ): void => {
      details.push({ part: "argument", path, kind, breaking, risky, message });
    };
    if (!next && heir !== undefined) {
      note("renamed", true, `was renamed to ${heir}`);
      olds.delete(path);
      olds.set(heir, old);
    } else if (next?.from && old.from && next.from !== old.from) {
      // If another argument now fills the old place in the request, the same call means something else.
      const isTakenOver = [...nexts.values()].some(({ from }) => from === old.from);
      note(
        "setting",
        isTakenOver,
        `now goes to ${next.from}, not ${old.from}`,
        isTakenOver && isWrite,
      );
    }
    if (next && next.description !== old.description) {
      // An earlier release recorded no meanings, so a new description is the only sign that they changed.
      const isLegend =
        !isComplete(comparison.before) &&
        next.meanings &&
        JSON.stringify(old.values) === JSON.stringify(next.values);
      const legend = isLegend ? `, and its codes now mean ${JSON.stringify(next.meanings)}` : "";
      note("text", false, `has a new description${legend}`, isLegend);
    }
  }
  const whole = (list: typeof olds, record: CapabilityRecord): Shape => ({
    type: "object",
    properties: Object.fromEntries(list),
    additional: record.otherArguments ?? false,
  });
  const differences = shapes.compare(whole(olds, before), whole(nexts, after), "request");
  if (before.bodyRules ?? after.bodyRules) {
    const known = new Set(differences.map(({ path, message }) => `${path} ${message}`));
    const ofBody = shapes.compare(before.bodyRules ?? ANY, after.bodyRules ?? ANY, "request");
    differences.push(...ofBody.filter(({ path, message }) => !known.has(`${path} ${message}`)));
  }
  // A read shows more through an argument only where the manifest had restricted that argument.
  // An earlier release recorded only a digest of the fixed values, which changes when one is freed.
  const mayBeFreed =
    !isComplete(comparison.before) && before.operation?.request !== after.operation?.request;
  const isRisky = ({ path, kind, widens }: Difference): boolean => {
    const { from = "" } = nexts.get(path) ?? nexts.get(path.replace(/[.[].*/, "")) ?? {};
    // Without its filter, a write may reach every record.
    if (isWrite && kind === "required")
      return from.startsWith("query.") && !nexts.get(path)?.required;
    const wasRestricted =
      before.operation?.curated?.includes(from) ?? (mayBeFreed && kind === "added");
    return widens === true && (isWrite || (kind !== "rule" && wasRestricted));
  };
  const judged = differences.map((each) => ({ ...each, risky: each.risky ?? isRisky(each) }));
  return sortedBy([...details, ...judged.map(as("argument"))], ({ path }) => path ?? "");
}

function compareReplies(
  before: CapabilityRecord,
  after: CapabilityRecord,
  { shapes }: Comparison,
): PlacedFinding[] {
  const compare = (old = ANY, next = ANY): PlacedFinding[] =>
    shapes.compare(old, next, "reply").map(as("reply"));
  const isSelected = ({ path = "" }: PlacedFinding): boolean => {
    const dotted = path.replace(/\[\d*\]/g, "").replace(/^\./, "");
    const { select } = after;
    return (
      !select ||
      !dotted ||
      isWithinAny(dotted, select) ||
      select.some((each) => isWithinAny(each, [dotted]))
    );
  };
  const [old, next] = [before.operation, after.operation];
  // When a handler declares an output, the agent sees that instead of the service's reply.
  const seen = compare(before.output ?? old?.reply, after.output ?? next?.reply).filter(isSelected);
  if (after.output) {
    return [...seen, ...compare(old?.reply, next?.reply).map(onlyForHandler(next?.route, "reply"))];
  }
  const wasKind = old?.reply ? "JSON" : old?.replyKind;
  const isKind = next?.reply ? "JSON" : next?.replyKind;
  if (!wasKind || !isKind || wasKind === isKind) return seen;
  const message = `changed from ${wasKind} to ${isKind}`;
  return [{ part: "reply", kind: "type", breaking: wasKind !== "empty", message }];
}

function compareUses(
  before: CapabilityRecord,
  after: CapabilityRecord,
  comparison: Comparison,
): PlacedFinding[] {
  const { shapes } = comparison;
  const routes = new Set(Object.keys({ ...before.uses, ...after.uses }));
  return [...routes].flatMap((route): PlacedFinding[] => {
    const [old, next] = [before.uses?.[route], after.uses?.[route]];
    if (!old || !next) {
      const kind = next ? "added" : "removed";
      // Without a handler, the call was a guard: the read before an edit, or a dictionary's.
      const risky = next ? next.effect !== undefined : !before.handler && !after.edit;
      return [{ part: "uses", route, kind, breaking: false, risky, message: `was ${kind}` }];
    }
    const guards = compareOperations(old, next, comparison);
    if (isComplete(comparison.before) && next.effect && !old.effect)
      guards.push(risk("now writes"));
    const reply = shapes.compare(old.reply ?? ANY, next.reply ?? ANY, "reply");
    return [
      ...guards.map((finding): PlacedFinding => ({ part: "uses", route, ...finding })),
      ...shapes.compare(old.input, next.input, "request").map(onlyForHandler(route, "input")),
      ...reply.map(onlyForHandler(route, "reply")),
    ];
  });
}

function ofCapability(finding: RuleChange): PlacedFinding {
  return { part: "capability", ...finding };
}

function as(part: PlacedFinding["part"]): (difference: Difference) => PlacedFinding {
  return ({ path, ...finding }) => ({ part, path: path || undefined, ...finding });
}

function onlyForHandler(
  route: string | undefined,
  side: string,
): (found: RuleChange & { path?: string }) => PlacedFinding {
  return ({ path, kind, breaking, risky, message }) => ({
    part: "uses",
    route,
    path: path ? `${side}.${path}` : side,
    kind,
    breaking,
    risky,
    message,
  });
}
