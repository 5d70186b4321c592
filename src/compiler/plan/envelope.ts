import type { Envelope } from "../../contract/api-settings.js";
import { isOwnData } from "../../wire/plain-verdict.js";
import type { Api, ApiOperation } from "../api/api.js";
import { resolve } from "../api/schema/inspect.js";
import type { NamedSchemas } from "../api/schema/schema.js";
import type { Presets } from "../dialects/dialect.js";
import type { DetectedEnvelope } from "../dialects/envelope.js";
import type { StatedEnvelope } from "../manifest/api-section.js";
import type { Evidence } from "./inference.js";

/** The envelope that the manifest states. It judges replies, and is taken off them. */
export function statedEnvelope(
  setting: StatedEnvelope | undefined,
  presets: Presets,
): Envelope | false | undefined {
  if (typeof setting === "string") return presets[setting]?.envelope;
  return setting && { ...setting, success: [setting.success].flat() };
}

/**
 * The envelope that the source shows. It stays on replies: handlers, `select` paths and clients
 * were written for the whole reply, and must not change shape because a later generation sees more.
 */
export function detectedEnvelope(api: Api | undefined): Envelope | undefined {
  const envelope = api?.envelope;
  if (!envelope) return undefined;
  const { field, success, code, message, data, ignore } = envelope;
  return { field, success, code, message, data, ignore, detected: true };
}

/** The envelope that is off a reply before anything reads it. */
export function removedEnvelope(envelope: Envelope | false | undefined): Envelope | undefined {
  return envelope && !envelope.detected ? envelope : undefined;
}

/**
 * Whether a read answers with what would pass for a failure: `GET /errors` with a list of errors,
 * `GET /codes/{code}` with that code, or a job's state out of several.
 */
export function readsLikeFailure(source: ApiOperation, schemas: NamedSchemas): boolean {
  const reply = source.reply.schema && resolve(source.reply.schema, schemas);
  if (reply?.kind !== "object") return false;
  const members = reply.properties.map(({ name, schema }) => {
    const resolved = resolve(schema, schemas);
    return {
      name,
      isList: resolved.kind === "array",
      isAskedFor: source.parameters.some((each) => each.in === "path" && each.name === name),
      values: resolved.kind === "enum" ? resolved.values : [],
    };
  });
  return isOwnData(members);
}

/** How an API's failures inside a 200 are known, and on what evidence. */
export function envelopeEvidence(
  setting: StatedEnvelope | undefined,
  detected: DetectedEnvelope | undefined,
): Evidence | undefined {
  if (setting !== undefined) return { from: "manifest", reason: "mcp.yaml says so" };
  const shownBy = detected?.shownBy;
  if (shownBy?.kind === "source") return { from: "source", reason: `${shownBy.member} says so` };
  if (shownBy?.kind === "description") return { from: "words", reason: "its description says so" };
  const reason = shownBy?.kind === "flag" ? "it is a flag" : "the spec's examples show it";
  return shownBy && { from: "spec", reason };
}
