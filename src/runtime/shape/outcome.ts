import { LosslessNumber } from "lossless-json";
import { Content, type Part } from "../base/content.js";
import type { ErrorCode } from "../../contract/errors.js";
import { select } from "./select.js";
import type { Reply } from "../upstream/types.js";

/** What a capability produced, not yet masked or shaped for the protocol. */
export interface Outcome {
  parts: Part[];
  /** Paging and `Location`. */
  headers?: Record<string, string>;
  /** The failure that `parts` stand in for. */
  fallback?: { code: ErrorCode; error: string };
}

export const FALLBACK_NOTE = "This is a fallback, not the service's answer: the call failed.";

/** Plain JSON, as the client will see it: dates and big integers become strings. */
export function toJson(value: unknown): unknown {
  const text = JSON.stringify(value, (_key, item: unknown) => {
    if (item instanceof Content) {
      throw new TypeError("Content cannot be nested in JSON. Return it on its own or in an array.");
    }
    return typeof item === "bigint" || item instanceof LosslessNumber ? String(item) : item;
  });
  return JSON.parse(text ?? "null");
}

export function toPart(value: unknown): Part {
  if (value instanceof Content) return value.part;
  if (typeof value === "string") return { kind: "text", text: value };
  if (value instanceof Uint8Array) {
    return { kind: "binary", bytes: value, mediaType: "application/octet-stream" };
  }
  return { kind: "json", value: value === undefined ? { ok: true } : toJson(value) };
}

/** The parts of whatever the user's code returned. */
export function toParts(value: unknown): Part[] {
  const isSeveral = Array.isArray(value) && value.some((item) => item instanceof Content);
  return isSeveral ? value.map(toPart) : [toPart(value)];
}

export function replyOutcome(reply: Reply, paths?: readonly string[]): Outcome {
  const { status, headers } = reply;
  if (reply.kind === "empty")
    return { parts: [{ kind: "json", value: { ok: true, status } }], headers };
  return { parts: selectParts([reply], paths), headers };
}

export function selectParts(parts: Part[], paths: readonly string[] | undefined): Part[] {
  if (!paths?.length) return parts;
  return parts.map((part) =>
    part.kind === "json" ? { kind: "json", value: select(part.value, paths).value } : part,
  );
}

/** What a part holds that could be masked. */
export function readableOf(part: Part | Reply): unknown {
  if (part.kind === "json") return part.value;
  return part.kind === "text" ? part.text : undefined;
}
