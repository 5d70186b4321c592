import type { ApiOperation } from "../../api/api.js";
import type { NamedSchemas } from "../../api/schema/schema.js";
import type { Report } from "../../diagnostics/diagnostic.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { hasUse, type WordUse } from "../../../base/lexicon/lexicon.js";
import { someOf } from "../../../base/plural.js";
import { singular } from "../../../base/singular.js";
import { isSafeMethod } from "../../../wire/apis.js";
import { type Effects, type Inference, inferred, stated } from "../inference.js";
import type { BoundOperation, CapabilityPlan } from "../server.js";
import { namingPath, segments } from "../words/words.js";
import { actsInName, actsInProse, actsOf, firstSentence } from "./acts.js";
import { type FoundHazard, found, hazardInWords, hazardOf } from "./hazards.js";
import { isDoubtfulRead, onlyReads } from "./reads.js";
import { hazardOfArguments, triggersOf } from "./triggers.js";

export function planEffects(
  tool: CapabilityPlan,
  entry: ToolEntry,
  schemas: NamedSchemas,
): Effects {
  const { operation, handler } = tool;
  const called = [...(operation ? [operation] : []), ...(handler?.uses ?? [])];
  const reads = readsStated(tool, entry) ?? readsUnstated(tool, entry);
  const isRead = reads.answer === "yes";
  // `readOnly` overrules words, which may mislead, but does not let a DELETE go unasked.
  const risky = isRead ? called.filter(({ source }) => source.method === "DELETE") : called;
  const danger =
    risky.map(({ source }) => hazardOf(source)).find(Boolean) ??
    (isRead ? undefined : hazardOfEntry(tool, entry));
  const asks: Inference =
    stated("confirm", entry.confirm) ??
    (danger
      ? { answer: "yes", evidence: danger.evidence }
      : inferred("no", "words", "nothing says that it deletes, pays, changes access or is final"));
  const mayTrigger = operation && !isRead && !danger && entry.confirm === undefined;
  return {
    onlyReads: reads,
    asks,
    repeats: stated("idempotent", entry.idempotent) ?? repeatsUnstated(reads, operation),
    hazard: danger?.hazard,
    triggers: mayTrigger ? triggersOf(operation, schemas) : [],
    isDoubtfulRead:
      entry.readOnly === undefined && operation !== undefined && isDoubtfulRead(operation.source),
  };
}

/** A reviewer of a drafted `readOnly` needs the evidence that it was drafted on. */
function readsStated({ operation }: CapabilityPlan, entry: ToolEntry): Inference | undefined {
  const said = stated("readOnly", entry.readOnly);
  const shown = operation && onlyReads(operation.source);
  if (!said || shown?.answer !== said.answer) return said;
  return inferred(said.answer, "manifest", `${said.evidence.reason}, and ${shown.evidence.reason}`);
}

function readsUnstated({ operation, handler }: CapabilityPlan, entry: ToolEntry): Inference {
  if (entry.destructive) return inferred("no", "manifest", "it has destructive: true");
  const write = handler?.uses.find(({ source }) => !isReadOnly(source));
  if (write) return inferred("no", "manifest", `its handler uses ${write.source.route}`);
  // What a handler does besides its requests is unknown.
  if (!operation) return inferred("unknown", "manifest", "it has no readOnly");
  const { answer, evidence } = onlyReads(operation.source);
  return answer === "yes" && !isReadOnly(operation.source)
    ? inferred("unknown", "manifest", `it is a POST without readOnly, though ${evidence.reason}`)
    : { answer, evidence };
}

function hazardOfEntry(
  { name, operation, handler }: CapabilityPlan,
  { destructive, description = "" }: ToolEntry,
): FoundHazard | undefined {
  if (destructive) return found("final", "manifest", "it has destructive: true");
  // A drafted name repeats the operation's words in an order that may mislead, so only a deletion counts.
  const acts = handler
    ? [...actsInName(name), ...actsInProse(firstSentence(description))]
    : actsInName(name).filter(({ verb }) => hasUse(verb, "act.delete"));
  return (operation && hazardOfArguments(operation)) ?? hazardInWords(acts, description);
}

function repeatsUnstated(reads: Inference, operation: BoundOperation | undefined): Inference {
  if (reads.answer === "yes") return inferred("yes", reads.evidence.from, "it only reads");
  const key = operation?.data.idempotencyKey;
  return key === undefined
    ? inferred("unknown", "spec", "nothing shows that a second request is harmless")
    : inferred("unknown", "spec", `a second request is harmless only when ${key} is given`);
}

/** Only the manifest makes a POST a read, so that the loosening is there to review. */
export function isReadOnly(
  operation: ApiOperation,
  { readOnly, destructive }: Pick<ToolEntry, "readOnly" | "destructive"> = {},
): boolean {
  return (
    readOnly ??
    (!destructive && isSafeMethod(operation.method) && onlyReads(operation).answer === "yes")
  );
}

// prettier-ignore
const ACTIONS: WordUse[] = [
  "act.edit", "act.clear", "act.end", "act.cancel", "act.switch", "act.renew", "edit.action",
];

/** Whether it only makes a new record. An action, such as a refund or a retry, may do more for each field that it lacks. */
export function isPlainCreate(operation: BoundOperation, entry: ToolEntry): boolean {
  const { source } = operation;
  if (source.method !== "POST" || entry.readOnly || entry.destructive) return false;
  const acts = actsOf(source);
  const makes = (verb: string | undefined): boolean =>
    hasUse(verb, "edit.create") || verb === "新建";
  const last = segments(source).at(-1)?.at(-1) ?? "";
  const isAtCollection = !source.path.endsWith("}") && singular(last) !== last;
  // The act of the path has `create` for any POST that names no verb, which `/servers/1/reboot` is too.
  const isSaid = acts.some(
    ({ verb, words, said }) =>
      makes(verb) && (said !== namingPath(source) || words.includes(verb ?? "")),
  );
  const saysOther = acts.some(({ verb }) => !makes(verb) && hasUse(verb, ...ACTIONS));
  return (
    (isSaid || isAtCollection) && !saysOther && !(hazardOf(source) ?? hazardOfArguments(operation))
  );
}

/** Whether it surely changes something. POST alone does not show that, since many searches use it. */
export function isClearWrite(operation: ApiOperation): boolean {
  // `readOnly` is how a GET's misleading name is overruled, so only its source can contradict it.
  return isSafeMethod(operation.method)
    ? operation.evidence?.effect === "write"
    : onlyReads(operation).answer === "no";
}

/** Whether an entry may name it as its read. Many reads use POST, so there only a clear sign of a write counts. */
export function mayRead(operation: ApiOperation): boolean {
  return onlyReads(operation).answer !== "no";
}

/** The loosening that a new entry states: a POST that its source shows to be a read. */
export function draftEffects(operation: ApiOperation): Pick<ToolEntry, "readOnly"> {
  const isRead = operation.method === "POST" && onlyReads(operation).answer === "yes";
  return isRead ? { readOnly: true } : {};
}

/** Tells whoever creates a server which reads were inferred, and which are in doubt. */
export function reportEffects(exposed: ApiOperation[], report: Report): void {
  const note = (code: string, found: ApiOperation[], said: string, fix: string): void => {
    const message = `${said}: ${someOf(found.map(({ route }) => route))}.`;
    if (found.length > 0) report({ severity: "info", code, message, fix });
  };
  const doubtful = exposed.filter((it) => isDoubtfulRead(it) && !it.curation?.settings.readOnly);
  note(
    "inferred-reads",
    exposed.filter((each) => draftEffects(each).readOnly),
    "mcp.yaml has `readOnly: true` for POSTs that only query",
    "src/generated/README.md gives the reason for each. Remove the line from any that writes.",
  );
  note(
    "unknown-effect",
    doubtful.filter(({ method }) => method !== "POST"),
    "Nothing but the method shows that these only read",
    "Set `readOnly: false` on any that changes something. `mcpkiln lint` lists them all.",
  );
  note(
    "unknown-effect",
    doubtful.filter(({ method }) => method === "POST"),
    "These POSTs are named as queries, but count as writes, since a name proves nothing",
    "Set `readOnly: true` on each that only reads, or on many at once under `rules`. `mcpkiln lint` lists them all.",
  );
}
