import type { Section } from "../plan/server.js";
import { sortedBy } from "../../base/order.js";
import { type MaskingComparison, maskingComparison } from "./compare-masking.js";
import type { Finding } from "./compare-rules.js";
import { compareSettings, isWithinAny, type SettingsContext } from "./compare-settings.js";
import { ShapeComparer, type Difference } from "./compare-shapes.js";
import type { Shape } from "./shape.js";
import { SECTIONS, type CapabilityRecord, type Surface } from "./surface.js";

export interface Detail extends Finding {
  /** `uses` is an operation that only the handler sees. */
  part: "capability" | "argument" | "reply" | "uses";
  /** The argument or reply field, such as `address.lines[].text`. */
  path?: string;
  /** With `uses`, the operation. */
  route?: string;
}

export interface CapabilityChange {
  /** `server` stands for what concerns every tool. */
  section: Section | "server";
  name: string;
  change: "added" | "removed" | "changed";
  breaking: boolean;
  route?: string;
  /** The handler that has to be written, checked or removed because of this. */
  handler?: string;
  details: Detail[];
}

const ANY: Shape = { type: "any" };

/** What an agent that used the old server would notice in the new one. */
export function compareSurfaces(before: Surface, after: Surface): CapabilityChange[] {
  const context = { toolMode: after.toolMode, knowsPermissions: !before.lacksPermissions };
  const shapes = new ShapeComparer(before.schemas, after.schemas);
  const masking = maskingComparison(before, after);
  const changes: CapabilityChange[] = [];
  for (const section of SECTIONS) {
    const olds = new Map(Object.entries(before[section]));
    const nexts = new Map(Object.entries(after[section]));
    for (const name of sortedBy(new Set([...olds.keys(), ...nexts.keys()]), String)) {
      const change = compareCapability(olds.get(name), nexts.get(name), shapes, masking, context);
      if (change) changes.push({ section, name, ...change });
    }
  }
  if (before.toolMode !== undefined && before.toolMode !== after.toolMode) {
    const message = `MCP_TOOLS=auto now means ${after.toolMode}, not ${before.toolMode}, which changes the tools that are listed`;
    const details: Detail[] = [{ part: "capability", kind: "setting", breaking: true, message }];
    changes.push({
      section: "server",
      name: "tool mode",
      change: "changed",
      breaking: true,
      details,
    });
  }
  return changes;
}

function compareCapability(
  before: CapabilityRecord | undefined,
  after: CapabilityRecord | undefined,
  shapes: ShapeComparer,
  masking: MaskingComparison,
  context: SettingsContext,
): Omit<CapabilityChange, "section" | "name"> | undefined {
  const { operation, handler } = after ?? before ?? {};
  const route = operation?.route;
  if (!before || !after) {
    return { change: after ? "added" : "removed", breaking: !after, route, handler, details: [] };
  }
  const details = [
    ...[...masking(before, after), ...compareSettings(before, after, context)].map(
      (finding): Detail => ({
        part: "capability",
        ...finding,
      }),
    ),
    ...compareArguments(before, after, shapes),
    ...compareReplies(before, after, shapes),
    ...compareUses(before, after, shapes),
  ];
  if (details.length === 0) return undefined;
  const concernsHandler = details.some(
    ({ part, kind }) => part !== "capability" && kind !== "text",
  );
  return {
    change: "changed",
    breaking: details.some((detail) => detail.breaking),
    route,
    handler:
      concernsHandler || handler !== before.handler ? (handler ?? before.handler) : undefined,
    details,
  };
}

function compareArguments(
  before: CapabilityRecord,
  after: CapabilityRecord,
  shapes: ShapeComparer,
): Detail[] {
  const details: Detail[] = [];
  const olds = new Map(Object.entries(before.arguments));
  const nexts = new Map(Object.entries(after.arguments));
  for (const [path, old] of Object.entries(before.arguments)) {
    const next = nexts.get(path);
    const [heir] =
      [...nexts].find(([name, { from }]) => from && from === old.from && !olds.has(name)) ?? [];
    const note = (kind: Detail["kind"], breaking: boolean, message: string): void => {
      details.push({ part: "argument", path, kind, breaking, message });
    };
    if (!next && heir !== undefined) {
      note("renamed", true, `was renamed to ${heir}`);
      olds.delete(path);
      olds.set(heir, old);
    } else if (next?.from && old.from && next.from !== old.from) {
      // If another argument now fills the old place in the request, the same call means something else.
      const isTakenOver = [...nexts.values()].some(({ from }) => from === old.from);
      note("setting", isTakenOver, `now goes to ${next.from}, not ${old.from}`);
    }
    if (next && next.description !== old.description) note("text", false, "has a new description");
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
  return sortedBy([...details, ...differences.map(as("argument"))], ({ path }) => path ?? "");
}

function compareReplies(
  before: CapabilityRecord,
  after: CapabilityRecord,
  shapes: ShapeComparer,
): Detail[] {
  const compare = (old = ANY, next = ANY): Detail[] =>
    shapes.compare(old, next, "reply").map(as("reply"));
  const isSelected = ({ path = "" }: Detail): boolean => {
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
  shapes: ShapeComparer,
): Detail[] {
  const routes = new Set(Object.keys({ ...before.uses, ...after.uses }));
  return [...routes].flatMap((route): Detail[] => {
    const [old, next] = [before.uses?.[route], after.uses?.[route]];
    if (!old || !next) {
      const kind = next ? "added" : "removed";
      return [{ part: "uses", route, kind, breaking: false, message: `was ${kind}` }];
    }
    const reply = shapes.compare(old.reply ?? ANY, next.reply ?? ANY, "reply");
    return [
      ...shapes.compare(old.input, next.input, "request").map(onlyForHandler(route, "input")),
      ...reply.map(onlyForHandler(route, "reply")),
    ];
  });
}

function as(part: Detail["part"]): (difference: Difference) => Detail {
  return ({ path, ...finding }) => ({ part, path: path || undefined, ...finding });
}

function onlyForHandler(
  route: string | undefined,
  side: string,
): (found: Finding & { path?: string }) => Detail {
  return ({ path, kind, breaking, message }) => ({
    part: "uses",
    route,
    path: path ? `${side}.${path}` : side,
    kind,
    breaking,
    message,
  });
}
