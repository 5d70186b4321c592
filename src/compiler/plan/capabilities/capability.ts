import { someOf } from "../../../base/plural.js";
import type { ApiOperation } from "../../api/api.js";
import { usableWireName } from "../arguments/naming.js";
import type { ObjectSchema } from "../../api/schema/schema.js";
import type { ManifestFields } from "../../manifest/fields.js";
import type { CapabilityEntry, ToolEntry } from "../../manifest/manifest.js";
import { bindOperation } from "./bind.js";
import { EntryScope, type Planning } from "../context.js";
import { checkField, checkKeys, checkName, checkReadOnly, checkStatedRead } from "./checks.js";
import { portableStem } from "../naming/file-names.js";
import { findOperation } from "../find-operation.js";
import { withPlannedReading } from "./reading.js";
import type { CapabilityPlan, HandlerPlan } from "../server.js";

/**
 * What tools, resources and prompts have in common. `hasContent` says that the entry answers
 * without code, from a file, text or a template. Undefined when its operation cannot be found.
 */
export function planCapability(
  scope: EntryScope,
  entry: CapabilityEntry,
  hasContent = false,
): CapabilityPlan | undefined {
  checkName(scope);
  const needsHandler = entry.handler === true || (entry.operation === undefined && !hasContent);
  checkKeys(scope, entry, needsHandler, hasContent);
  const handler = needsHandler ? planHandler(scope, entry) : undefined;

  const source =
    entry.operation === undefined
      ? undefined
      : findOperation(scope, entry.operation, ["operation"]);
  if (entry.operation !== undefined && !source) return undefined;
  const operation =
    source &&
    bindOperation(
      scope,
      source,
      withoutUnread(scope, source, withPlannedReading(scope.planning, source, entry)),
    );
  const writes = scope.section !== "tools" && checkReadOnly(scope, entry, operation, handler);
  if (entry.readOnly)
    checkStatedRead(scope, [...(operation ? [operation] : []), ...(handler?.uses ?? [])]);

  const own = lowerFields(scope, "input", entry.input ?? {});
  for (const { name } of own.properties) checkField(scope, name, operation);
  const input = operation
    ? { ...operation.input, properties: [...operation.input.properties, ...own.properties] }
    : own;
  return {
    name: scope.name,
    reference: entry.operation,
    operation,
    handler,
    input,
    writes: writes || undefined,
  };
}

/**
 * Hides the filters that the service never reads, since rows that ignore a filter look like an answer.
 * One that the entry names stays, and so do all those of a handler, whose code may use them.
 */
function withoutUnread<Entry extends ToolEntry>(
  scope: EntryScope,
  source: ApiOperation,
  entry: Entry,
): Entry {
  if (scope.section !== "tools" || entry.handler) return entry;
  const overrides = Object.entries(entry.args ?? {}).flatMap(([key, { from }]) => [key, from]);
  const named: unknown[] = [
    ...overrides,
    ...(entry.only ?? []),
    ...Object.values(entry.paging ?? {}),
  ];
  const unread = source.parameters.filter(({ unread, name, in: place }) => {
    const keys = [name, `${place}.${name}`, usableWireName({ wireName: name })];
    return (
      unread &&
      !named.some((each) => keys.some((key) => each === key || String(each).startsWith(`${key}.`)))
    );
  });
  if (unread.length === 0) return entry;
  const names = unread.map(({ name }) => name);
  scope.note({
    code: "unread-filter",
    message: `the service never reads ${someOf(names)}, so the tool does not offer ${names.length > 1 ? "them" : "it"}.`,
    fix: "To offer one anyway, name it under the tool's `args`, as `<name>: { hidden: false }`.",
  });
  const hidden = Object.fromEntries(names.map((name) => [name, { hidden: true }]));
  return { ...entry, args: { ...entry.args, ...hidden } };
}

export function lowerFields(scope: EntryScope, key: string, fields: ManifestFields): ObjectSchema {
  const properties = Object.entries(fields).map(([name, { optional, ...keywords }]) => ({
    name,
    schema: scope.planning.lowerer.lower(keywords, scope.pointer(key, name)),
    required: !(optional ?? "default" in keywords),
  }));
  return { kind: "object", pointer: scope.pointer(key), properties };
}

/** The manifest's own `uses`, as one handler that stands for all the code. */
export function planCodeUses(
  planning: Planning,
  uses: string[] | undefined,
): CapabilityPlan | undefined {
  if (!uses) return undefined;
  // It is no entry, so the lock has no record of it and `--adopt` does not edit it.
  const locate: Planning["locate"] = (path) => planning.locate(path.slice(2));
  const scope = new EntryScope(
    { ...planning, previous: {}, amendments: [], locate },
    "tools",
    "uses",
  );
  const handler = { ...planHandler(scope, { uses }), file: "src/server.ts" };
  return { name: "uses", handler, input: lowerFields(scope, "input", {}) };
}

function planHandler(scope: EntryScope, entry: CapabilityEntry): HandlerPlan {
  const uses = new Map<string, HandlerPlan["uses"][number]>();
  for (const [index, reference] of (entry.uses ?? []).entries()) {
    const source = findOperation(scope, reference, ["uses", index]);
    // The entry's overrides and recorded argument names do not apply to the operations in `uses`.
    if (source)
      uses.set(source.route, {
        ...bindOperation(scope.withoutHistory(), source, {
          envelope: entry.envelope,
          charset: entry.charset,
          handler: true,
        }),
        reference,
      });
  }
  return {
    file: `src/handlers/${portableStem(scope.name)}.ts`,
    uses: [...uses.values()],
    timeoutMs: entry.timeoutMs,
  };
}
