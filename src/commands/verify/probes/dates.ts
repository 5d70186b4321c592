import { type Fields, valuesAlong } from "../../../base/fields.js";
import { convertDate, type DateTarget } from "../../../wire/dates/convert.js";
import { parseIso } from "../../../wire/dates/parts.js";
import { encodeComponent } from "../../../wire/request/text.js";
import { type Answer, rowsIn } from "../answer.js";
import {
  boundOf,
  dateTargetOf,
  isoDate,
  type Leaf,
  partnerOf,
  recentTime,
  withArgument,
} from "../arguments.js";
import type { Run } from "../run.js";
import type { Specimen } from "../values.js";
import { reportIgnored } from "./listing.js";

interface DateLeaf extends Leaf {
  target: DateTarget;
}

/** Each date to send, as a local time in ISO 8601. */
type Times = [DateLeaf, string][];

/** The likeliest first. */
const FORMATS = [
  "yyyy-MM-dd HH:mm:ss",
  "yyyy-MM-dd'T'HH:mm:ss",
  "yyyy-MM-dd",
  "epoch-millis",
  "yyyy/MM/dd HH:mm:ss",
  "yyyy/MM/dd",
  "yyyyMMddHHmmss",
  "yyyyMMdd",
  "dd/MM/yyyy",
  "MM/dd/yyyy",
  "dd.MM.yyyy",
  "dd-MM-yyyy",
  "yyyy-MM-dd'T'HH:mm:ssXXX",
];
const PAST = ["1971-01-15T09:30:00", "1971-01-20T09:30:00"] as const;
const FUTURE = ["2037-12-15T09:30:00", "2037-12-20T09:30:00"] as const;

/** Tries whether the API takes dates as the server writes them, and whether they bound its list. */
export async function probeDates(run: Run, specimen: Specimen): Promise<void> {
  const { tool, args, answer } = specimen;
  const leaves = run.values.leaves(tool).flatMap((leaf): DateLeaf[] => {
    const target = dateTargetOf(leaf, tool, run.project.server);
    return target && !tool.handler ? [{ ...leaf, target }] : [];
  });
  const isBlocked = /UNAUTHENTICATED|FORBIDDEN|TIMEOUT|UNAVAILABLE/.test(answer.error?.code ?? "");
  if (leaves.length === 0 || isBlocked) return;
  // A date that names a record must stay the one that the sweep found.
  const timeOf = (leaf: DateLeaf): string => {
    const wall = parseIso(String(valuesAlong(args, leaf.path)[0]))?.wall;
    return wall === undefined ? recentTime(leaf) : new Date(wall).toISOString().slice(0, 19);
  };
  const timesOf = (some: DateLeaf[]): Times => some.map((leaf) => [leaf, timeOf(leaf)]);
  const takes = async (some: DateLeaf[], format?: string): Promise<boolean> =>
    (await send(run, specimen, timesOf(some), format))?.ok === true;

  const refused: DateLeaf[] = [];
  if (!(await takes(leaves))) {
    for (const leaf of leaves)
      if (leaves.length === 1 || !answer.ok || !(await takes([leaf]))) refused.push(leaf);
    const groups = refused.length > 1 ? [refused, ...refused.map((leaf) => [leaf])] : [refused];
    for (const group of groups.filter(({ length }) => length > 0)) {
      const format = await firstFormat(group, (each) => takes(group, each));
      for (const leaf of format ? group : []) reportFormat(run, specimen, leaf, "refuses", format!);
      if (format && group === refused) break;
    }
  }
  const bounds = leaves.filter(
    (leaf) => boundOf(leaf) && !leaf.required && !refused.includes(leaf),
  );
  const rows = (answer.ok && rowsIn(answer, tool)) || [];
  for (const leaf of rows.length > 0 ? bounds : [])
    await probeBound(run, specimen, leaf, partnerOf(leaf, bounds), rows);
}

/** A bound far beyond every row must leave none, and one far before them must leave some. */
async function probeBound(
  run: Run,
  specimen: Specimen,
  leaf: DateLeaf,
  partner: DateLeaf | undefined,
  rows: Fields[],
): Promise<void> {
  const isLower = boundOf(leaf) === "lower";
  const rowsWithin = async (
    [from, to]: readonly [string, string],
    format?: string,
  ): Promise<Fields[] | undefined> => {
    const times: Times = [[leaf, isLower ? from : to]];
    if (partner) times.push([partner, isLower ? to : from]);
    const answer = await send(run, specimen, times, format);
    return answer?.ok ? rowsIn(answer, specimen.tool) : undefined;
  };
  const [beyond, around] = [isLower ? FUTURE : PAST, [PAST[0], FUTURE[1]] as const];
  const keepsSome = async (format?: string): Promise<boolean> =>
    (await rowsWithin(around, format))?.length !== 0;

  const left = await rowsWithin(beyond);
  const isSame = JSON.stringify(left) === JSON.stringify(rows);
  if (!left || (!isSame && (await keepsSome()))) return;
  const format = await firstFormat(
    [leaf],
    async (each) =>
      (await rowsWithin(beyond, each))?.length === 0 &&
      Boolean((await rowsWithin(around, each))?.length),
  );
  if (format) return reportFormat(run, specimen, leaf, "misreads", format);
  // What has begun and has no end lies within any later range.
  const isOpenEnded = isLower && /"\w*(?:end|expir|until|To)\w*":null/i.test(JSON.stringify(rows));
  if (isSame && !isOpenEnded && /\d{4}[-/]\d\d[-/]\d\d|\b1\d{9}/.test(JSON.stringify(rows)))
    reportIgnored(run, specimen.tool, leaf, "a date that rules every row out gave the same rows");
}

async function firstFormat(
  leaves: DateLeaf[],
  works: (format: string) => Promise<boolean>,
): Promise<string | undefined> {
  const holdsDay = leaves.every(({ target }) => target.holds === "date");
  const formats = FORMATS.toSorted((a, b) =>
    holdsDay ? Number(/HH|epoch/.test(a)) - Number(/HH|epoch/.test(b)) : 0,
  );
  for (const format of formats)
    if (format !== leaves[0]?.target.format && (await works(format))) return format;
  return undefined;
}

/** Sends dates as the server writes them, or in `format`. Undefined where the server would not pass that on. */
async function send(
  run: Run,
  { tool, args }: Specimen,
  times: Times,
  format?: string,
): Promise<Answer | undefined> {
  const url: [string, string][] = [];
  let given = args;
  for (const [{ path, target, place, schema }, time] of times) {
    let text = isoDate(time, target);
    if (format !== undefined) {
      const other = { ...target, format, zone: target.zone ?? "UTC" };
      const written = String(convertDate(isoDate(time, other), other));
      if ((target.format ?? target.zone) === undefined) text = written;
      else if (place === "body") return undefined;
      else url.push([encodeComponent(String(convertDate(text, target))), encodeComponent(written)]);
    }
    given = withArgument(given, path, schema.kind === "array" ? [text, text] : text);
  }
  return run.call(tool, given, url.length > 0 ? { trial: { url } } : {});
}

function reportFormat(
  run: Run,
  { tool }: Specimen,
  leaf: DateLeaf,
  verb: string,
  format: string,
): void {
  const { argument, target, schema } = leaf;
  run.report({
    code: "date-format",
    tool: tool.name,
    argument,
    message: `The API ${verb} ${argument} as ${target.format ?? "ISO 8601"}, and takes it as ${format}.`,
    fix: `Give it dates: { format: "${format}" } under the tool's args.`,
    // That setting would make one date of a list.
    mends:
      schema.kind === "array"
        ? undefined
        : [{ path: ["tools", tool.name, "args", argument, "dates"], value: { format } }],
    unblocks: true,
  });
}
