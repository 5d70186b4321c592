import { explainEvidence } from "../../api/api.js";
import { isSafeMethod } from "../../../wire/apis.js";
import type { CapabilityEntry } from "../../manifest/manifest.js";
import {
  CAPABILITY_NAME,
  isArgumentName,
  MAX_NAME_LENGTH,
  RESERVED_TOOL_NAMES,
} from "../../manifest/names.js";
import { snakeCase } from "../../../base/case.js";
import type { EntryScope } from "../context.js";
import { isCallback } from "../effects/acts.js";
import { isReadOnly } from "../effects/effects.js";
import { namesWrite, onlyReads } from "../effects/reads.js";
import type { BoundOperation, HandlerPlan } from "../server.js";

export function checkName(scope: EntryScope): void {
  const { name } = scope;
  if (!CAPABILITY_NAME.test(name)) {
    const better = snakeCase(name).slice(0, MAX_NAME_LENGTH);
    scope.error({
      code: "invalid-name",
      message: `a name is up to ${MAX_NAME_LENGTH} lower-case ASCII letters, digits and underscores, and starts with a letter.`,
      fix: CAPABILITY_NAME.test(better)
        ? `Did you mean "${better}"?`
        : "Use a verb and a noun, such as query_policy. `title` may be in any language.",
    });
  } else if (scope.section === "tools" && RESERVED_TOOL_NAMES.includes(name)) {
    scope.error({
      code: "invalid-name",
      message: "search mode has a tool of this name.",
      fix: "Choose another name.",
    });
  }
}

/** A key that would be ignored is refused, since its author expects it to do something. */
export function checkKeys(
  scope: EntryScope,
  entry: CapabilityEntry,
  needsHandler: boolean,
  hasContent: boolean,
): void {
  const refuse = (key: string, message: string, fix: string): void => {
    scope.error({ at: [key], code: "misplaced-key", message, fix });
  };
  const hasOperation = entry.operation !== undefined;
  for (const key of (["args", "only"] as const).filter((each) => entry[each] && !hasOperation))
    refuse(
      key,
      `\`${key}\` changes an operation's arguments, and there is no operation.`,
      "Describe the arguments under `input`.",
    );
  if (entry.uses && !needsHandler)
    refuse(
      "uses",
      "`uses` is for a handler, and this entry has none.",
      "Add `handler: true`, or remove `uses`.",
    );
  if (entry.handler && hasContent)
    refuse("handler", "a handler would replace this entry's own content.", "Keep one of the two.");
  if (entry.input && hasOperation && !needsHandler && scope.section !== "prompts") {
    refuse(
      "input",
      "without a handler, nothing reads `input`.",
      "Change the operation's arguments under `args`, or add `handler: true`.",
    );
  }
  if (entry.handler === false && needsHandler)
    refuse(
      "handler",
      "only a handler could answer this entry.",
      "Give it an `operation`, or remove `handler`.",
    );
  if (entry.input && hasContent && scope.section === "resources" && !hasOperation)
    refuse(
      "input",
      "a file or a text is the same whatever the `input`.",
      "Remove `input`, or remove the content to write a handler.",
    );
  if (entry.envelope !== undefined && !hasOperation && !entry.uses)
    refuse(
      "envelope",
      "`envelope` unwraps a reply, and this entry calls no operation.",
      "Remove it.",
    );
  if (entry.timeoutMs !== undefined && !hasOperation && !needsHandler)
    refuse(
      "timeoutMs",
      "`timeoutMs` limits an operation or a handler, and this entry has neither.",
      "Remove it.",
    );
  if (entry.select && scope.section !== "tools" && (needsHandler || !hasOperation)) {
    refuse(
      "select",
      "`select` trims an operation's reply, which this entry does not return.",
      "Remove it.",
    );
  }
}

export function checkField(
  scope: EntryScope,
  name: string,
  operation: BoundOperation | undefined,
): void {
  const at = ["input", name];
  if (operation && Object.hasOwn(operation.origins, name)) {
    scope.error({
      at,
      code: "duplicate-name",
      message: `"${name}" is already an argument of the operation.`,
      fix: "Change it under `args`, or name this field differently.",
    });
  } else if (!isArgumentName(name)) {
    scope.error({
      at,
      code: "invalid-name",
      message: `hosts refuse the argument name "${name}".`,
      fix: "Use up to 64 ASCII letters, digits, dots, dashes and underscores. The description may be in any language.",
    });
  }
}

/**
 * Hosts load resources and prompts without asking the user, so these must not write. Where only the
 * source or a term of the trade shows a write, it is a warning, and the result is true.
 */
export function checkReadOnly(
  scope: EntryScope,
  entry: CapabilityEntry,
  operation?: BoundOperation,
  handler?: HandlerPlan,
): boolean {
  let writes = false;
  for (const each of [...(operation ? [operation] : []), ...(handler?.uses ?? [])]) {
    if (isReadOnly(each.source, entry) && each.source.method !== "DELETE") continue;
    const { reason } = onlyReads(each.source).evidence;
    const isInferred = isSafeMethod(each.source.method) && !namesWrite(each.source);
    const rule = `only a read-only operation may ${scope.section === "resources" ? "be a resource" : "feed a prompt"}`;
    scope[isInferred ? "warn" : "error"]({
      at: [each === operation ? "operation" : "uses"],
      code: "write-as-resource",
      message: `${each.source.route} changes something${isInferred ? ` (${reason})` : ""}, and ${rule}.`,
      fix: "Move it under tools. If it really only reads, add `readOnly: true`.",
    });
    writes = true;
  }
  return writes;
}

/** `readOnly: true` may have been drafted wrongly, or the service may have changed since. */
export function checkStatedRead(scope: EntryScope, called: BoundOperation[]): void {
  for (const { source } of called) {
    const { method, route, evidence } = source;
    const { answer, evidence: why } = onlyReads(source);
    // A GET needs no proof, and without the source there is none to be had.
    const isUnsupported = isSafeMethod(method)
      ? evidence?.effect === "write"
      : evidence !== undefined && answer !== "yes";
    if (!isUnsupported && !isCallback(source)) continue;
    const reason = evidence && evidence.effect !== "read" ? explainEvidence(evidence) : why.reason;
    scope.warn({
      at: ["readOnly"],
      code: "read-only-writes",
      message: `this is marked read-only, but ${route} ${answer === "no" ? "writes" : "may write"}: ${reason}.`,
      fix: "Remove `readOnly`, unless you know that it changes nothing that matters. MCP_READ_ONLY lets this run, and a failed request is repeated.",
    });
  }
}
