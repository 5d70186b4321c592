import { type Fields, isFields, valuesAlong } from "../../../base/fields.js";
import { someOf } from "../../../base/plural.js";
import { apiPath } from "../../../compiler/manifest/manifest.js";
import { convertDate, type DateTarget } from "../../../wire/dates/convert.js";
import { parseIso } from "../../../wire/dates/parts.js";
import { datePattern } from "../../../wire/dates/pattern.js";
import { encodeComponent } from "../../../wire/request/text.js";
import { type ToolAnswer, isBlocked, rowsIn } from "../answer.js";
import { apiOfTool } from "../project.js";
import type { Run } from "../run.js";
import {
  boundOf,
  dateTargetOf,
  isoDate,
  type Leaf,
  partnerOf,
  recentTime,
  type Specimen,
  withArgument,
} from "../values.js";
import { columnOf, reportIgnored } from "./filters.js";

interface DateLeaf extends Leaf {
  target: DateTarget;
}

/** Each date to send, as a local time in ISO 8601. */
type Times = [DateLeaf, string][];
type Range = [from: string, to: string];

/** The server cannot write this one, so it is only reported. */
const SECONDS = "epoch-seconds";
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
  SECONDS,
];
const PAST: Range = ["1971-01-15T09:30:00", "1971-01-20T09:30:00"];
const FUTURE: Range = ["2099-12-15T09:30:00", "2099-12-20T09:30:00"];

/** Tries whether the API takes dates as the server writes them, and whether they bound its list. */
export async function probeDates(run: Run, specimen: Specimen): Promise<void> {
  const { tool, args, answer } = specimen;
  const leaves = run.values.leaves(tool).flatMap((leaf): DateLeaf[] => {
    const target = dateTargetOf(leaf, tool, run.project.server);
    return target && !tool.handler ? [{ ...leaf, target }] : [];
  });
  if (leaves.length === 0 || isBlocked(answer)) return;
  // A date that names a record must stay the one that the sweep found.
  const timeOf = (leaf: DateLeaf): string =>
    localTime(valuesAlong(args, leaf.path)[0]) ?? recentTime(leaf);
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
  const filters = leaves.filter((leaf) => !leaf.required && !refused.includes(leaf));
  const rows = (answer.ok && rowsIn(answer, tool)) || [];
  for (const leaf of rows.length > 0 ? filters : [])
    await probeEffect(run, specimen, leaf, boundOf(leaf) && partnerOf(leaf, filters), rows);
}

/** A date far from every row must leave none, and one that takes a row in must leave some. */
async function probeEffect(
  run: Run,
  specimen: Specimen,
  leaf: DateLeaf,
  partner: DateLeaf | undefined,
  rows: Fields[],
): Promise<void> {
  const side = boundOf(leaf);
  const column = columnOf(leaf.name, rows);
  const own = column && rows.map((row) => localTime(column(row))).find(Boolean);
  if (!side && !own) return;
  const rowsWithin = async ([from, to]: Range, format?: string): Promise<Fields[] | undefined> => {
    const times: Times = [[leaf, side === "upper" ? to : from]];
    if (partner) times.push([partner, side === "upper" ? from : to]);
    const answer = await send(run, specimen, times, format);
    return answer?.ok ? rowsIn(answer, specimen.tool) : undefined;
  };
  const isSame = (some?: Fields[]): boolean => JSON.stringify(some) === JSON.stringify(rows);
  const beyond = side === "lower" ? FUTURE : PAST;
  // An argument that is named as a field may match it, or be either end of a range.
  const around: Range = own && !partner ? [own, own] : [PAST[0], FUTURE[1]];

  const left = await rowsWithin(beyond);
  const isIdle =
    isSame(left) && (!own || isSame(await rowsWithin(side === "lower" ? PAST : FUTURE)));
  if (!left || (!isIdle && (await rowsWithin(around))?.length !== 0)) return;
  const works = async (format: string): Promise<boolean> =>
    (await rowsWithin(beyond, format))?.length === 0 &&
    Boolean((await rowsWithin(around, format))?.length);
  // An entity that serves as a query has many dead fields, so those get few requests.
  const format = await firstFormat([leaf], works, isIdle && !side ? 3 : undefined);
  if (format) return reportFormat(run, specimen, leaf, "misreads", format);
  const text = JSON.stringify(rows);
  // What has begun and has no end lies within any later range.
  const isOpenEnded = side === "lower" && /"\w*(?:end|expir|until|To)\w*":null/i.test(text);
  if (isIdle && !isOpenEnded && /\d{4}[-/]\d\d[-/]\d\d|\b1\d{9}/.test(text))
    reportIgnored(run, specimen.tool, leaf, "a date that rules every row out gave the same rows");
}

/** A date as a reply has it, without any offset. */
function localTime(value: unknown): string | undefined {
  const text = String(value).replace(/^(\d{4})[/.]?(\d\d)[/.]?(\d\d)(?!\d)/, "$1-$2-$3");
  const parts = parseIso(text);
  return parts?.hasDate ? new Date(parts.wall).toISOString().slice(0, 19) : undefined;
}

async function firstFormat(
  leaves: DateLeaf[],
  works: (format: string) => Promise<boolean>,
  most?: number,
): Promise<string | undefined> {
  const holdsDay = leaves.every(({ target }) => target.holds === "date");
  const formats = FORMATS.toSorted((a, b) =>
    holdsDay ? Number(/HH|epoch/.test(a)) - Number(/HH|epoch/.test(b)) : 0,
  );
  for (const format of formats.slice(0, most))
    if (format !== leaves[0]?.target.format && (await works(format))) return format;
  return undefined;
}

/** Sends dates as the server writes them, or in `format`. Undefined where the server would not pass that on. */
async function send(
  run: Run,
  { tool, args }: Specimen,
  times: Times,
  format?: string,
): Promise<ToolAnswer | undefined> {
  const url: [string, string][] = [];
  let given = args;
  for (const [{ path, target, place, schema }, time] of times) {
    let text = isoDate(time, target);
    if (format !== undefined) {
      const isSeconds = format === SECONDS;
      const other = {
        ...target,
        format: isSeconds ? "epoch-millis" : format,
        zone: target.zone ?? "UTC",
      };
      const written = String(convertDate(isoDate(time, other), other)).slice(
        0,
        isSeconds ? -3 : undefined,
      );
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
    fix:
      format === SECONDS
        ? "Declare it as an integer of seconds, in the spec or an overlay."
        : `Give it dates: { format: "${format}" } under the tool's args.`,
    // That setting would make one date of a list.
    mends:
      schema.kind === "array" || format === SECONDS
        ? undefined
        : [{ path: ["tools", tool.name, "args", argument, "dates"], value: { format } }],
    unblocks: true,
  });
}

const BODY_FORMATS = ["yyyy-MM-dd HH:mm:ss", "yyyy/MM/dd HH:mm:ss", "yyyy-MM-dd HH:mm"];

/** No read can try a write's dates, but a service reads a JSON field in the form that it writes it. */
export function probeBodyDates(run: Run, api: string | undefined, calls: Specimen[]): void {
  const { server } = run.project;
  const dates = server.tools
    .filter((tool) => apiOfTool(tool) === api && !tool.handler)
    .flatMap((tool) => run.values.leaves(tool).map((leaf) => ({ tool, leaf })))
    .filter(({ tool, leaf }) => {
      const isUnset = dateTargetOf(leaf, tool, server)?.format === undefined;
      return leaf.item.kind === "string" && leaf.item.format === "date-time" && isUnset;
    });
  const written = new Map(dates.map(({ leaf }) => [leaf.name, new Set<string>()]));
  const visit = (value: unknown, name = ""): void => {
    if (typeof value === "string" && value !== "") written.get(name)?.add(value);
    else if (Array.isArray(value)) for (const item of value) visit(item, name);
    else if (isFields(value)) for (const [key, inner] of Object.entries(value)) visit(inner, key);
  };
  for (const { answer } of calls) if (answer.ok) visit(answer.value);

  for (const format of BODY_FORMATS) {
    const pattern = datePattern(format);
    const agrees = (name: string): boolean =>
      [...written.get(name)!].every((text) => pattern.matches(text));
    const inJson = dates.filter(
      ({ tool, leaf }) =>
        leaf.place === "body" && tool.operation?.data.body?.mediaType.includes("json"),
    );
    const shown = inJson.filter(
      ({ leaf }) => written.get(leaf.name)!.size > 0 && agrees(leaf.name),
    );
    if (shown.length === 0) continue;
    // A query has a format of its own, which the API's setting would change too.
    const isGeneral = inJson.length === dates.length && [...written.keys()].every(agrees);
    const names = [...new Set(shown.map(({ leaf }) => leaf.name))];
    run.report({
      code: "date-format",
      message: `The API writes ${someOf(names)} as ${format}, and would be sent ISO 8601.`,
      fix: `Set dates: { format: "${format}" } ${isGeneral ? "on the API" : "on those arguments"} in mcp.yaml.`,
      mends: isGeneral
        ? [{ path: [...apiPath(api), "dates", "format"], value: format }]
        : shown.map(({ tool, leaf }) => ({
            path: ["tools", tool.name, "args", leaf.argument, "dates"],
            value: { format },
          })),
    });
  }
}
