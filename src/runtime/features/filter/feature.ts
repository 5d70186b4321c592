import { isObject, type JsonObject } from "../../../base/json.js";
import { ToolError } from "../../../base/errors.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { type Outline, printOutline } from "../../../base/outline.js";
import { MIB, pause } from "../../base/memory.js";
import { inputOf } from "../../shape/shape.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { Platform } from "../../core/platform.js";
import { DOUBTS, preludeFor } from "./builtins.js";
import { unmatchedFields, withProbes } from "./fields.js";

type Jq = (job: { program: string; input: Uint8Array }) => ReturnType<Platform["runJq"]>;

/** `reports` are the lines of stderr that the prelude wrote. */
type Run = Awaited<ReturnType<Jq>> & { lines: string[]; reports: string[] };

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
/** A long list is written this many items at a time, if it lies within this many objects. */
const [SLICE, MAX_SPLIT_DEPTH] = [500, 3];
/** jq's exit code for a program that does not compile. */
const NOT_COMPILED = 3;

/** Runs the caller's jq program over a masked result. */
export function filter({ platform }: FeatureHost): Feature {
  return {
    async shape(result, call, wanted) {
      if (!wanted.filter) return result;
      const jq: Jq = (job) => platform.runJq(job, call);
      const { value, source, note } = await applyFilter(wanted.filter, inputOf(result.parts), jq);
      const notes = note ? { ...result.notes, _filter: note } : result.notes;
      return { parts: [{ kind: "json", value }], sources: [source], notes };
    },
  };
}

async function applyFilter(filter: string, data: JsonObject, jq: Jq): Promise<Filtered> {
  const input = await jsonBytes(data);
  // The line break ends any comment. As one text, the outputs count against jq's own memory limit.
  const ended = filter.includes("#") ? `${filter}\n` : filter.trim();
  const { program, names } = withProbes(ended);
  const runOnce = async (body: string, reportsFound?: boolean): Promise<Run> => {
    const program = `${preludeFor(filter, input, reportsFound)}[${body}] | _json`;
    const run = await jq({ program, input });
    const lines = run.stderr.split("\n");
    const reports = lines.flatMap((line) => (line.startsWith("#") ? line.slice(1) : []));
    return { ...run, lines, reports };
  };
  const run = await runOnce(program);
  // An error in the syntax is told in the words of the filter as it was written.
  const { stdout, lines, reports } = run.exitCode === NOT_COMPILED ? await runOnce(ended) : run;
  const doubts = Object.entries(DOUBTS).filter(([kind]) => reports.includes(kind));
  const warning = doubts.map(([, text]) => text).join(" ");
  const shape = (): string => printOutline(outlineOf([data]), MAX_SHAPE_LENGTH);

  const outputs = parseJson(stdout);
  if (!Array.isArray(outputs)) {
    throw new ToolError("INVALID_ARGUMENTS", `The filter failed: ${reasonIn(lines)}`, {
      hint: `\`filter\` is a jq program, and details.shape is the shape of its input. ${warning}`.trim(),
      usage: { shape: shape() },
    });
  }
  const isSingle = outputs.length === 1;
  let unmatched = unmatchedFields(names, reports, data);
  // Some of the objects that the filter itself made may have the field. Reporting each find is slow, so it is done only now.
  if (unmatched.length > 0)
    unmatched = unmatchedFields(names, (await runOnce(program, true)).reports, data);
  const note = {
    ...(unmatched.length > 0 && { unmatched, shape: shape() }),
    ...(warning && { warning }),
  };
  return {
    value: isSingle ? outputs[0] : outputs,
    source: isSingle ? ended : `[${ended}]`,
    note: Object.keys(note).length > 0 ? note : undefined,
  };
}

/** Writes JSON piece by piece into memory that a thread can share, so that no long text is made or copied. */
async function jsonBytes(data: JsonObject): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let text = "";
  for (const piece of piecesOf(data, MAX_SPLIT_DEPTH)) {
    if ((text += piece).length < MIB) continue;
    chunks.push(Buffer.from(text));
    text = "";
    await pause();
  }
  chunks.push(Buffer.from(text));
  const size = chunks.reduce((sum, { length }) => sum + length, 0);
  const bytes = Buffer.from(new SharedArrayBuffer(size));
  chunks.reduce((at, chunk) => at + chunk.copy(bytes, at), 0);
  return bytes;
}

function* piecesOf(value: unknown, depth: number): Generator<string> {
  if (Array.isArray(value) && value.length > SLICE) {
    for (let at = 0; at < value.length; at += SLICE)
      yield (at === 0 ? "[" : ",") + JSON.stringify(value.slice(at, at + SLICE)).slice(1, -1);
    yield "]";
  } else if (depth > 0 && isObject(value)) {
    const fields = Object.entries(value).filter(([, item]) => item !== undefined);
    yield "{";
    for (const [index, [key, item]] of fields.entries()) {
      yield `${index === 0 ? "" : ","}${JSON.stringify(key)}:`;
      yield* piecesOf(item, depth - 1);
    }
    yield "}";
  } else yield JSON.stringify(value);
}

function reasonIn(stderr: string[]): string {
  const first = stderr.find((line) => line !== "" && !line.startsWith("#")) ?? "";
  const reason = first.replace(/^jq: error(?: \(at [^)]*\))?: | at <top-level>.*/g, "");
  return reason.slice(0, MAX_ERROR_LENGTH) || "it halted.";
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
