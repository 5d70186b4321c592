import { MERGE_NOTE } from "../../../conventions/builtins.js";
import { ENTRY_KEYS, TOOL_KEYS, valuesOf } from "../../../base/manifest-keys.js";
import { parsePath } from "../../../base/dotted-path.js";
import type { Schema } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { JsonSchema } from "../../../contract/catalog.js";
import { planSubject } from "../subjects/subjects.js";
import { bindOperation } from "./bind.js";
import { lowerFields, planCapability } from "./capability.js";
import type { EntryScope } from "../context.js";
import { describeOperation, titleOf } from "./describe.js";
import { planEffects } from "../effects/effects.js";
import { groupTag } from "../naming/file-names.js";
import { checkSelect, selected } from "../reply.js";
import { exportsRows, rowsSchema } from "./reading.js";
import type { Advertiser } from "../schema/advertise.js";
import type { BoundOperation, ToolPlan } from "../server.js";
import { clip } from "../../../base/line.js";

/** The group of tools that have neither an operation nor a tag. */
const HANDWRITTEN = "custom";

const REPLACE_NOTE = "This may replace the whole record, so give every field.";

export type UnfiledTool = Omit<ToolPlan, "group"> & { tag: string };

export function planTool(
  scope: EntryScope,
  entry: ToolEntry,
  advertiser: Advertiser,
): UnfiledTool | undefined {
  const capability = planCapability(scope, entry);
  if (!capability) return undefined;
  const { name, operation, handler, input } = capability;
  checkEntry(scope, entry, handler !== undefined);

  const output = entry.output && lowerFields(scope, "output", entry.output);
  const rows = entry.rows ?? (!output && operation && exportsRows(operation.source));
  const result = output ?? (rows ? rowsSchema(scope.pointer("rows")) : operation?.reply);
  if (handler && entry.select) checkSelect(scope, entry.select, result);

  const source = operation?.source;
  const effects = planEffects(capability, entry, scope.planning.schemas);
  const readOnly = effects.onlyReads.answer === "yes";
  const confirm = effects.asks.answer === "yes";
  const destroys = !readOnly && (effects.hazard === "deletes" || effects.hazard === "final");
  // An edit's question shows its record already.
  if (operation && !operation.edit?.read && (confirm || effects.triggers.length > 0)) {
    operation.subject = planSubject(scope.planning, operation, (read) =>
      bindOperation(scope.withoutHistory(), read, { readOnly: true }),
    );
  }
  const tag = entry.tags?.[0] ?? (source ? groupTag(source) : HANDWRITTEN);
  const title = entry.title ?? titleOf(name, source);
  const { schemas } = scope.planning;
  const paths = entry.select?.map(parsePath);
  const kept = result && paths ? selected(result, paths, schemas) : result;
  const advertisesOutput = entry.outputSchema ?? output !== undefined;

  return {
    ...capability,
    handler: handler && { ...handler, output },
    tag,
    pinned: entry.pinned === true,
    effects,
    select: handler && entry.select,
    merges: operation?.merges,
    listing: {
      definition: {
        name,
        title,
        description:
          entry.description?.trim() ??
          (source ? describeOperation(source, usageOf(operation)) : title),
        inputSchema: advertiser.input(
          input,
          scope.planning.settings.get(operation?.source.api)?.dates,
        ),
        outputSchema: advertisesOutput ? outputSchemaOf(scope, advertiser, kept) : undefined,
        annotations: {
          readOnlyHint: readOnly,
          // False claims that a write only adds, which nothing but the manifest can know.
          destructiveHint: entry.destructive ?? (destroys || (readOnly ? false : undefined)),
          idempotentHint: effects.repeats.answer === "yes",
        },
      },
      route: source?.route,
      bodyNeeds: operation?.bodyNeeds,
      tags: [...new Set([tag, ...(entry.tags ?? []), ...(source?.tags ?? [])])],
      ...valuesOf(ENTRY_KEYS, entry),
      ...valuesOf(TOOL_KEYS, entry),
      confirm: confirm || undefined,
      hazard: confirm ? effects.hazard : undefined,
      confirmWhen: effects.triggers.length > 0 ? effects.triggers : undefined,
      rows: rows || undefined,
      // A handler may return anything but what it declares.
      reply: readOnly && (output || !handler) ? advertiser.outline(kept) : undefined,
    },
  };
}

function outputSchemaOf(
  scope: EntryScope,
  advertiser: Advertiser,
  result: Schema | undefined,
): JsonSchema | undefined {
  if (!result) {
    scope.warn({
      at: ["outputSchema"],
      code: "no-output-schema",
      message: "no JSON reply is described, so there is no outputSchema to advertise.",
      fix: "Remove `outputSchema`, or describe a handler's result under `output`.",
    });
    return undefined;
  }
  return advertiser.output(result);
}

function checkEntry(scope: EntryScope, entry: ToolEntry, hasHandler: boolean): void {
  if (entry.output && !hasHandler) {
    scope.error({
      at: ["output"],
      code: "misplaced-key",
      message: "`output` describes a handler's result, and this tool has no handler.",
      fix: "Trim the reply with `select`, or add `handler: true`.",
    });
  }
  if (entry.mergeFrom && (entry.operation === undefined || entry.readOnly)) {
    scope.error({
      at: ["mergeFrom"],
      code: "misplaced-key",
      message:
        "`mergeFrom` completes the record that a write sends, and this tool has no such write.",
      fix: "Name the write under `operation`, without `readOnly`, or remove `mergeFrom`.",
    });
  }
  if (entry.readOnly && entry.destructive) {
    scope.error({
      at: ["destructive"],
      code: "invalid-value",
      message: "a tool cannot be both read-only and destructive.",
      fix: "Remove one of the two.",
    });
  }
}

function usageOf({ edit, bodyNeeds }: BoundOperation): string | undefined {
  const gaps = edit?.data.gaps?.filter(({ length }) => length === 1).flat() ?? [];
  const toGive =
    gaps.length > 0 && gaps.length <= 8
      ? ` Also give ${gaps.join(", ")}, which cannot be read.`
      : "";
  if (edit?.fills) return MERGE_NOTE + toGive;
  if (gaps.length > 0) return edit?.data.resets ? toGive.trim() : REPLACE_NOTE;
  return bodyNeeds && `The body requires: ${clip(bodyNeeds.join(", "), 400)}.`;
}
