import { headOf, routePathOf } from "../api/selector.js";
import { uriVariables } from "../../base/uri-template.js";
import { show, type RuleChange } from "./compare-rules.js";
import { coreOf } from "./moves.js";
import {
  ASKS,
  isComplete,
  type CapabilityRecord,
  type OperationRecord,
  type Surface,
} from "./surface.js";

/** The two surfaces that are compared. */
export interface Surfaces {
  before: Surface;
  after: Surface;
}

export function risk(message: string): RuleChange {
  return { kind: "setting", breaking: false, risky: true, message };
}

/** Keys that cannot let a server do or show more. A change of any other is risky. */
const HARMLESS =
  /^(?:api\.|apis\.\w+\.)?(?:timeoutMs|keywords|synonyms|stream|charset|dates\.\w*[fF]ormat|builtins\.\w+_tool)$/;

/** Keys whose first value only makes calls work or judges them, although another value is risky. */
const HARMLESS_AT_FIRST = /^(?:api|apis\.\w+)\.(?:baseUrl|dates\.zone|envelope|schemes)\b/;

function compareKeys(before: Record<string, string> = {}, after: typeof before = {}): RuleChange[] {
  return Object.keys({ ...before, ...after }).flatMap((key): RuleChange | [] => {
    const [old = "none", next = "none"] = [before[key], after[key]];
    if (old === next) return [];
    const message = `${key} changed from ${old} to ${next}`;
    if (key.startsWith("builtins.") && !(key in after))
      return { kind: "setting", breaking: true, message };
    const isHarmless = HARMLESS.test(key) || (!(key in before) && HARMLESS_AT_FIRST.test(key));
    return { ...risk(message), risky: !isHarmless };
  });
}

/** What concerns every tool, such as where the APIs are, how they are signed in to, and what success is. */
export function compareServers({ before, after }: Surfaces): RuleChange[] {
  return isComplete(before) ? compareKeys(before.settings, after.settings) : [];
}

/** What a reviewer must know of a new capability. An ordinary read has nothing. */
export function risksOfNew(record: CapabilityRecord): RuleChange[] {
  const { operation, uses = {}, readOnly, writes, confirm, reveal = [] } = record;
  const called = [...(operation ? [operation] : []), ...Object.values(uses)];
  const written = called.filter(({ effect }) => effect).map(({ route }) => route);
  const posted = called.filter(
    ({ route, effect }) => !effect && /(?:POST|PUT|PATCH|DELETE)$/.test(headOf(route)),
  );
  const asks = confirm ? "asks first" : "does not ask first";
  return [
    written.length > 0 && `writes with ${written.join(", ")}, and ${asks}`,
    writes && "is offered as a read, and its operation writes",
    readOnly &&
      posted.length > 0 &&
      `takes ${posted.map(({ route }) => route).join(", ")} for a read`,
    reveal.length > 0 && `reveals ${reveal.join(", ")}`,
    record.allowBinary && "lets files through unmasked",
    record.allowMasks && "may write what looks like a mask",
  ].flatMap((message) => (message ? risk(message) : []));
}

/** How a capability changed apart from its arguments and its reply. */
export function compareSettings(
  before: CapabilityRecord,
  after: CapabilityRecord,
  surfaces: Surfaces,
): RuleChange[] {
  const findings: RuleChange[] = [];
  const note = (
    subject: string,
    read: (record: CapabilityRecord) => unknown,
    { breaking = false, risky = false }: Partial<RuleChange> = {},
  ): void => {
    const [old, next] = [show(read(before)), show(read(after))];
    const message = `${subject} changed from ${old} to ${next}`;
    if (old !== next) findings.push({ kind: "setting", breaking, risky, message });
  };
  const noteText = (subject: string, read: (record: CapabilityRecord) => unknown): void => {
    if (read(before) !== read(after))
      findings.push({ kind: "text", breaking: false, message: `${subject} changed` });
  };
  const exceeds = (list: string[] = [], other: string[] = []): boolean =>
    list.some((item) => !other.includes(item));
  /** Whether `select` drops something that `other` keeps. */
  const keepsLess = ({ select }: CapabilityRecord, other: CapabilityRecord): boolean =>
    select !== undefined && !other.select?.every((path) => isWithinAny(path, select));
  const isSearched = surfaces.after.toolMode === "search";

  note("operation", (each) => each.operation?.route, {
    risky: isOtherWrite(before.operation, after.operation),
  });
  // A handler may have been all that limited its operation.
  note("handler", (each) => each.handler, { risky: !after.handler && Boolean(after.operation) });
  note("uri", (each) => each.uri, { breaking: !stillMatches(before.uri, after.uri) });
  note("mimeType", (each) => each.mimeType, { breaking: before.mimeType !== undefined });
  note("readOnly", (each) => Boolean(each.readOnly), {
    breaking: !after.readOnly,
    risky: after.readOnly,
  });
  if (after.writes && !before.writes)
    findings.push({
      ...risk("is offered as a read, and its operation now writes"),
      breaking: true,
    });
  note("destructive", (each) => Boolean(each.destructive), { risky: !after.destructive });
  note("confirm", (each) => Boolean(each.confirm), {
    breaking: after.confirm,
    risky: !after.confirm,
  });
  const stillOffered = before.confirmWhen?.filter((each) =>
    Object.hasOwn(after.arguments, each.replace(/[. ].*/, "")),
  );
  note("the arguments that ask first", (each) => each.confirmWhen, {
    risky: !after.confirm && exceeds(stillOffered, after.confirmWhen),
  });
  note("pinned", (each) => Boolean(each.pinned), { breaking: !after.pinned && isSearched });
  note("scopes", (each) => each.scopes, {
    breaking: exceeds(after.scopes, before.scopes),
    risky: exceeds(before.scopes, after.scopes),
  });
  note("tags", (each) => each.tags);
  note("select", (each) => each.select, {
    breaking: keepsLess(after, before),
    risky: keepsLess(before, after),
  });
  note("reveal", (each) => each.reveal, { risky: exceeds(after.reveal, before.reveal) });
  if (isComplete(surfaces.before)) {
    note("the edit", (each) => each.edit, {
      risky: before.edit !== undefined && !(before.edit === ASKS && after.edit),
    });
    note("allowBinary", (each) => each.allowBinary, {
      risky: after.allowBinary ?? surfaces.after.redact?.allowBinary,
    });
    note("allowMasks", (each) => each.allowMasks, { risky: after.allowMasks });
    findings.push(...compareKeys(before.settings, after.settings));
  }

  const [old, next] = [before.operation, after.operation];
  const ofOperation = old && next ? compareOperations(old, next, surfaces) : [];
  findings.push(...ofOperation);
  // A description ends with the permissions, so it changes with them.
  const isExplained =
    !surfaces.before.lacksPermissions && show(old?.permissions) !== show(next?.permissions);
  if (!isExplained || old?.summary !== next?.summary)
    noteText("description", (each) => each.description);
  noteText("content", (each) => each.content);
  if (old && next && ofOperation.length === 0)
    noteText("the upstream request's layout", (each) => each.operation?.request);
  return findings;
}

/** What changed in the guards of one operation, whether an entry names it or a handler calls it. */
export function compareOperations(
  before: OperationRecord,
  after: OperationRecord,
  surfaces: Surfaces,
): RuleChange[] {
  const findings = surfaces.before.lacksPermissions ? [] : comparePermissions(before, after);
  if (!isComplete(surfaces.before)) return findings;
  const { credentials: had } = before;
  if (had && !after.credentials) findings.push(risk("no longer needs a credential"));
  const others = after.credentials?.filter((each) => had && !had.includes(each)) ?? [];
  if (others.length > 0) findings.push(risk(`may now sign in with ${others.join(" or ")}`));
  if (before.effect === "write" && after.effect === "idempotent")
    findings.push(risk("may now be sent again after a failure"));
  if (before.envelope !== after.envelope) {
    const [old, next] = [before, after].map(({ envelope = "the API's" }) => envelope);
    findings.push(risk(`envelope changed from ${old} to ${next}`));
  }
  for (const [place, old] of Object.entries(before.fixed ?? {})) {
    const next = after.fixed?.[place];
    if (next !== old)
      findings.push(
        risk(`${place} was fixed at ${old}, and ${next ? `is now ${next}` : "no longer is"}`),
      );
  }
  return findings;
}

/**
 * A new permission may be one that the server's account lacks. Only a first one surely narrows
 * access, since an annotation that lists several may accept any of them.
 */
function comparePermissions(before: OperationRecord, after: OperationRecord): RuleChange[] {
  const [had = [], has = []] = [before.permissions, after.permissions];
  if (had.toSorted().join() === has.toSorted().join()) return [];
  const [from, to] = [had, has].map((list) => list.join(", ") || "none");
  return [
    {
      kind: "setting",
      breaking: has.some((permission) => !had.includes(permission)),
      risky: had.length > 0,
      message: `permission changed from ${from} to ${to}`,
    },
  ];
}

/** Whether an entry now makes another write, and not the same one under a new path. */
function isOtherWrite(before?: OperationRecord, after?: OperationRecord): boolean {
  if (!after?.effect) return false;
  if (before?.method !== undefined && before.method === after.method) return false;
  const action = (route: string): string => headOf(route) + coreOf(routePathOf(route));
  return !before || action(before.route) !== action(after.route);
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
