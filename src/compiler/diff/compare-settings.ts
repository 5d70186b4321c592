import { uriVariables } from "../../base/uri-template.js";
import { show, type Finding } from "./compare-rules.js";
import type { CapabilityRecord } from "./surface.js";

export interface SettingsContext {
  toolMode: string | undefined;
  knowsPermissions: boolean;
}

/** How a capability changed apart from its arguments and its reply. */
export function compareSettings(
  before: CapabilityRecord,
  after: CapabilityRecord,
  { toolMode, knowsPermissions }: SettingsContext,
): Finding[] {
  const findings: Finding[] = [];
  const note = (
    read: (record: CapabilityRecord) => unknown,
    subject: string,
    breaking: boolean,
    kind: "setting" | "text" = "setting",
  ): void => {
    const [old, next] = [read(before), read(after)];
    if (JSON.stringify(old) === JSON.stringify(next)) return;
    const how = kind === "text" ? "" : ` from ${show(old)} to ${show(next)}`;
    findings.push({ kind, breaking, message: `${subject} changed${how}` });
  };
  const needsMore = after.scopes?.some((scope) => !before.scopes?.includes(scope)) ?? false;
  const returnsLess =
    after.select && !before.select?.every((path) => isWithinAny(path, after.select));
  note((each) => each.operation?.route, "operation", false);
  note((each) => each.handler, "handler", false);
  note((each) => each.uri, "uri", !stillMatches(before.uri, after.uri));
  note((each) => each.mimeType, "mimeType", before.mimeType !== undefined);
  note((each) => Boolean(each.readOnly), "readOnly", !after.readOnly);
  if (after.writes && !before.writes) {
    findings.push({
      kind: "setting",
      breaking: true,
      message: "is offered as a read, and its operation now writes",
    });
  }
  note((each) => Boolean(each.destructive), "destructive", false);
  note((each) => Boolean(each.confirm), "confirm", Boolean(after.confirm));
  note((each) => Boolean(each.pinned), "pinned", !after.pinned && toolMode === "search");
  note((each) => each.scopes, "scopes", needsMore);
  note((each) => each.tags, "tags", false);
  note((each) => each.select, "select", Boolean(returnsLess));
  const permissions = knowsPermissions ? comparePermissions(before, after) : [];
  findings.push(...permissions);
  // A description ends with the permissions, so it changes with them.
  if (permissions.length === 0 || before.operation?.summary !== after.operation?.summary)
    note((each) => each.description, "description", false, "text");
  note((each) => each.content, "content", false, "text");
  if (before.operation && after.operation) {
    note((each) => each.operation?.request, "the upstream request's layout", false, "text");
  }
  return findings;
}

/** A new permission may be one that the server's account lacks. */
function comparePermissions(before: CapabilityRecord, after: CapabilityRecord): Finding[] {
  const pairs = [
    ["", before.operation, after.operation] as const,
    ...Object.entries(after.uses ?? {}).map(
      ([route, used]) => [` of ${route}`, before.uses?.[route], used] as const,
    ),
  ];
  return pairs.flatMap(([subject, old, next]): Finding[] => {
    const [had = [], has = []] = [old?.permissions, next?.permissions];
    if (!old || !next || had.toSorted().join() === has.toSorted().join()) return [];
    const [from, to] = [had, has].map((list) => list.join(", ") || "none");
    const breaking = has.some((permission) => !had.includes(permission));
    return [
      { kind: "setting", breaking, message: `permission${subject} changed from ${from} to ${to}` },
    ];
  });
}

/** Adding query variables to a template is safe. Adding them to a fixed URI takes it out of `resources/list`. */
function stillMatches(before = "", after = ""): boolean {
  const path = (uri: string): string => uri.replace(/\{[?&][^}]*\}/g, "");
  const names = uriVariables(after).map(({ name }) => name);
  const olds = uriVariables(before);
  return (
    olds.length > 0 &&
    path(before) === path(after) &&
    olds.every(({ name }) => names.includes(name))
  );
}

/** Whether a dotted path is one of `parents`, or inside one. */
export function isWithinAny(path: string, parents: string[] = []): boolean {
  return parents.some((parent) => path === parent || path.startsWith(`${parent}.`));
}
