import type { Api, ApiOperation } from "../../api/api.js";
import { memoize } from "../../../base/lazy.js";
import { slotsOf } from "../arguments/slots.js";
import type { Planning } from "../context.js";
import { idWords, segments } from "../words/words.js";
import { isRecordField, matchKeys } from "./keys.js";
import { recordFields } from "./record.js";

/** A POST replaces a record only where its name says so. */
const REPLACES = new Set(["update", "edit", "modify", "replace"]);
const READS = new Set(["get", "info", "detail", "details", "find", "query", "view", "read", "by"]);

/** The path without its parameters and its verb: `/members/{id}` and `/members/update` share one. */
function subjectOf(operation: ApiOperation): string {
  const parts = segments(operation);
  const [verb = ""] = parts.at(-1) ?? [];
  const subject = REPLACES.has(verb) || READS.has(verb) ? parts.slice(0, -1) : parts;
  return [operation.api, ...subject].join("/");
}

const readsBySubject = memoize((api: Api) => {
  const reads = new Map<string, ApiOperation[]>();
  for (const operation of api.operations) {
    if (operation.method !== "GET" || operation.unsupported || !operation.reply.schema) continue;
    const subject = subjectOf(operation);
    reads.set(subject, [...(reads.get(subject) ?? []), operation]);
  }
  return reads;
});

/** For a write that seems to replace a record, the route that `mergeFrom` could read it from. */
export function matchingRead(planning: Planning, write: ApiOperation): string | undefined {
  const { api, schemas } = planning;
  const settings = planning.settings.get(write.api);
  if (!api || !replaces(write)) return undefined;
  const { slots } = slotsOf(write, schemas, settings);
  const fields = slots.filter((slot) => isRecordField(slot, write));
  if (fields.length < 2) return undefined;

  const candidates = readsBySubject(api).get(subjectOf(write)) ?? [];
  return candidates.find((source) => {
    const stored = recordFields(source.reply.schema, settings?.envelope, schemas) ?? [];
    const filled = fields.filter(({ wireName }) => stored.some(({ name }) => name === wireName));
    if (filled.length < 2 || filled.length * 2 < fields.length) return false;
    const read = { source, slots: slotsOf(source, schemas, settings).slots };
    const { unmatched, unused } = matchKeys(read, { source: write, slots });
    return unmatched.length === 0 && unused.length === 0;
  })?.route;
}

function replaces(write: ApiOperation): boolean {
  if (write.method !== "POST") return write.method === "PUT";
  const verbs = [idWords(write)[0], segments(write).at(-1)?.[0]];
  return verbs.some((verb) => verb !== undefined && REPLACES.has(verb));
}
