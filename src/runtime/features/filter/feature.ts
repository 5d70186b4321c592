import { ToolError } from "../../../base/errors.js";
import { isInexact, parseJson, quoteNumbers } from "../../../wire/long-numbers.js";
import { type Outline, printOutline } from "../../../base/outline.js";
import { type JsonObject, isObject } from "../../shape/outcome.js";
import { inputOf } from "../../shape/shape.js";
import type { Feature, FeatureHost } from "../../core/feature.js";
import type { Jq } from "../../core/platform.js";

interface Filtered {
  value: unknown;
  /** A jq program whose one output is `value`. */
  source: string;
  /** Why the output may not be what was meant. */
  note?: JsonObject;
}

const MAX_SHAPE_LENGTH = 900;
const MAX_ERROR_LENGTH = 500;
const SAMPLED_ITEMS = 20;

/** Runs the caller's jq program over a masked result. */
export function filter({ platform }: FeatureHost): Feature {
  return {
    async shape(result, { identity, signal }, wanted) {
      if (!wanted.filter) return result;
      const jq: Jq = (job) => platform.runJq(job, identity.caller.id, signal);
      const { value, source, note } = await applyFilter(wanted.filter, inputOf(result.parts), jq);
      const notes = note ? { ...result.notes, _filter: note } : result.notes;
      return { parts: [{ kind: "json", value }], sources: [source], notes };
    },
  };
}

async function applyFilter(filter: string, data: JsonObject, jq: Jq): Promise<Filtered> {
  const input = JSON.stringify(data);
  // The line break ends any comment. In a list, the outputs count against jq's own memory limit.
  const ended = filter.includes("#") ? `${filter}\n` : filter.trim();
  const { stdout, stderr } = await jq({ program: `[${withLongIds(ended, input)}]`, input });
  const outputs = parseJson(stdout);
  const shape = (): string => printOutline(outlineOf([data]), MAX_SHAPE_LENGTH);
  if (!Array.isArray(outputs)) {
    throw new ToolError("INVALID_ARGUMENTS", `The filter failed: ${reasonIn(stderr)}`, {
      hint: "`filter` is a jq program, and details.shape is the shape of its input.",
      usage: { shape: shape() },
    });
  }

  const isSingle = outputs.length === 1;
  const value: unknown = isSingle ? outputs[0] : outputs;
  const missing = isBlank(value) ? missingFields(filter, input) : [];
  let note: JsonObject | undefined;
  if (missing.length > 0) note = { unmatched: missing, shape: shape() };
  else if (hasRoundedInteger(stdout, input))
    note = { warning: "jq's arithmetic keeps about 16 digits, so a long number here is rounded." };
  return { value, source: isSingle ? ended : `[${ended}]`, note };
}

/** Long ids are strings in a result, so `.id == 1234567890123456789` would silently match nothing. */
function withLongIds(filter: string, input: string): string {
  const quoted = quoteNumbers(filter, isLongInteger);
  return quoted !== filter && !filter.includes("tonumber") && /"-?\d{16,}"/.test(input)
    ? quoted
    : filter;
}

function isLongInteger(literal: string): boolean {
  return /^-?\d+$/.test(literal) && isInexact(literal);
}

function hasRoundedInteger(stdout: string, input: string): boolean {
  const printed: string[] = [];
  quoteNumbers(stdout, (literal) => {
    if (isLongInteger(literal)) printed.push(literal);
    return false;
  });
  const known = new Set(printed.length > 0 ? input.match(/-?\d{16,}/g) : []);
  return printed.some((literal) => !known.has(literal));
}

function reasonIn(stderr: string): string {
  const [first = ""] = stderr.split("\n").filter((line) => !line.startsWith('["DEBUG:'));
  const reason = first.replace(/^jq: error(?: \(at [^)]*\))?: | at <top-level>.*/g, "");
  return reason.slice(0, MAX_ERROR_LENGTH) || "it halted.";
}

/** What jq gives for a field that is not there, and for a count or a sum of it. */
function isBlank(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).every(isBlank);
  return !value;
}

/** The fields that a filter reads, and that neither the data nor the filter itself has. */
function missingFields(filter: string, input: string): string[] {
  const code = filter.replace(/"(?:[^"\\]|\\.)*"/g, '""');
  const names = new Set(code.match(/(?<=\.)[A-Za-z_]\w*/g));
  return [...names]
    .slice(0, 50)
    .filter((name) => !/^(?:key|value)$/.test(name) && !new RegExp(`\\b${name}\\s*:`).test(code))
    .filter((name) => !input.includes(`"${name}":`));
}

/** One shape for several values, so that a field that is null in the first item still has a type. */
function outlineOf(values: unknown[]): Outline {
  const sample = values.find((value) => value != null);
  if (Array.isArray(sample)) {
    const items = values.filter(Array.isArray).flatMap((list) => list.slice(0, SAMPLED_ITEMS));
    return { item: () => (items.length > 0 ? outlineOf(items) : undefined) };
  }
  if (!isObject(sample)) return sample === undefined ? "null" : typeof sample;
  const objects = values.filter(isObject).slice(0, SAMPLED_ITEMS);
  const names = new Set(objects.flatMap((object) => Object.keys(object).slice(0, 200)));
  return {
    fields: () => [...names].map((name) => [name, outlineOf(objects.map((each) => each[name]))]),
  };
}
