import type { Match, NameRules } from "../../../wire/field-names.js";
import type { PrivateKind } from "../../../wire/private-names.js";
import type { TextField, TextTable, Work } from "./reading.js";
import { Fit, fit } from "./kinds.js";

const MAX_NAME_LENGTH = 64;
/** How many rows are looked at to tell what stands under a name. */
const LOOKAHEAD = 20;
/** A whole line of headings, which only ends in a masked name. It is a table by another delimiter. */
const SEVERAL_NAMES = /^[^(（]*(?:[,;|\t，]|\p{sc=Han}{2} +\S)/u;
const TOTAL = /^(?:[合小总]\s*计|(?:sub)?total)[:：]?$/i;

/** The masked columns of the table that is being read. */
interface Heading {
  columns: Map<number, Match>;
  width: number;
  /** The index of its last row. */
  y: number;
  isGuess: boolean;
}

/** The rule for a value that is a field's name, as a heading or a label is. */
export function namedBy({ text }: TextField, rules: NameRules): Match | undefined {
  if (!text || text.length > 2 * MAX_NAME_LENGTH || !rules.mayName(text)) return undefined;
  // FHIR and SAML name a field by a URI.
  const name = /^(?:https?:\/\/|urn:)[\w./:-]*[/:#]([\w-]+)$/.exec(text)?.[1] ?? text;
  // A long number, or a colon before the end, belongs to data or to prose.
  const isData = /\d{4}|[:=：]\s*[^\s*]/.test(name.replace(/[(（].*[)）]/, ""));
  const match = isData || name.length > MAX_NAME_LENGTH ? undefined : rules.find(name);
  const isTalk = match?.proof && match.kind === "secret" && name.split(" ").length > 3;
  return isTalk ? undefined : match;
}

/** Where a name may be no label at all, its value must plainly be what the name says. */
export const doubted = (match: Match): Match =>
  match.proof === "opaque" || match.proof === "digits" ? match : { ...match, proof: "evident" };

export function markBeside(field: TextField, match: Match): void {
  if (!field.match) Object.assign(field, { match, isBeside: true });
}

/**
 * Marks the cells under a masked heading, and those to the right of a masked label. One grid may hold
 * several tables and forms, so each name is judged by whether its kind of value lies below or beside it.
 */
export function* labelTable({ rows, isGuess }: TextTable, rules: NameRules): Work {
  const score = (cell: TextField | undefined, kind: PrivateKind): number =>
    cell && namedBy(cell, rules) ? Fit.label : fit(cell?.text, kind);
  let heading: Heading | undefined;
  let isFirst = true;
  let isAfterBreak = false;

  function below(x: number, y: number, kind: PrivateKind, width: number | undefined): number {
    for (const row of rows.slice(y + 1, y + 1 + LOOKAHEAD)) {
      const found = row[x] === rows[y]?.[x] ? Fit.unknown : score(row[x], kind);
      if (width !== undefined && filled(row) > 0) return row.length === width ? found : Fit.unknown;
      if (found !== Fit.unknown && (found > 0 || filled(row) > 1)) return found;
    }
    return Fit.unknown;
  }

  const isInBody = (row: TextField[], y: number, cell: TextField): boolean =>
    !isFirst &&
    !cell.isHeading &&
    filled(row) === filled(rows[y - 1] ?? []) &&
    !row.some((each) => each !== cell && fit(each.text, "other") === Fit.label);

  /** Marks the values of a row's labels, and gives the columns that its other names head. */
  function readNames(row: TextField[], y: number, isData: () => boolean): Heading {
    const found: Heading = { columns: new Map(), width: row.length, y, isGuess: false };
    row.forEach((cell, x) => {
      const match = namedBy(cell, rules);
      if (!match || cell.text?.startsWith("/")) return;
      found.isGuess = row.length === 1 || isGuess?.(row) === true;
      if (found.isGuess && SEVERAL_NAMES.test(cell.text ?? "")) return;
      const rest = row.slice(x + 1, x + MAX_NAME_LENGTH).filter((each) => each !== cell);
      const [next] = rest;
      const beside = next ? score(next, match.kind) : Fit.label;
      const under = below(x, y, match.kind, found.isGuess ? row.length : undefined);
      let isLabel = beside > under || (beside === under && beside > Fit.unknown);
      let isColumn = under >= beside;
      if (found.isGuess) [isLabel, isColumn] = [beside === Fit.clear, under === Fit.clear];
      else if (cell.isHeading && next?.isHeading === false) [isLabel, isColumn] = [true, false];
      else if (cell.isHeading && beside < Fit.clear) [isLabel, isColumn] = [false, true];
      else if (beside === Fit.unknown && under === Fit.unknown) {
        // Nothing tells the two apart. A wide first row is a heading, and a later row is a form's.
        isColumn = isFirst;
        isLabel = !isFirst || filled(row) === 2;
        if (isColumn && match.proof) isLabel = false;
        if (isLabel && isColumn && next?.text) next.isInDoubt = true;
      }
      // In the body of a table, `Phone` is one more value, unless phone numbers follow it.
      if (under <= Fit.unknown && match.kind !== "other" && isInBody(row, y, cell))
        isColumn = false;
      if (isColumn && (under === Fit.clear || !isData())) found.columns.set(x, match);
      if (!isLabel || !next || (match.kind === "number" && !/\d/.test(next.text ?? ""))) return;
      // A table that documents an API has `password` beside a type or a description.
      const label = match.proof && match.kind === "secret" ? doubted(match) : match;
      markBeside(next, label);
      // A table on its side has a value for each record.
      const isSideways = x === 0 && !isColumn && beside > Fit.unknown;
      for (const each of rest.slice(1)) {
        const suits = score(each, match.kind);
        if (suits === Fit.clear || (isSideways && suits === Fit.possible)) markBeside(each, label);
        else if (each.text && !(isSideways && suits === Fit.unknown && match.kind === "number"))
          break;
      }
    });
    return found;
  }

  function readRow(row: TextField[], y: number): void {
    const count = filled(row);
    if (count === 0) return void (isAfterBreak = isFirst = true);
    const current = heading;
    const scores = (): number[] =>
      Array.from(current?.columns ?? [], ([x, { kind }]) => score(row[x], kind));
    const isData = (): boolean =>
      scores().some((each) => each > Fit.unknown) ||
      (!isFirst && row.some(({ text = "" }) => /^\d/.test(text)));
    const found = readNames(row, y, isData);

    if (found.columns.size > 0 && !isData()) {
      // The second row of a heading leaves blank the columns that the first has named.
      for (const [x, match] of current?.y === y - 1 ? current.columns : [])
        if (!row[x]?.text) found.columns.set(x, match);
      heading = found;
    } else if (
      current &&
      isOtherHeading(row, y, current, isAfterBreak) &&
      scores().every((each) => each <= Fit.unknown)
    ) {
      heading = undefined;
    } else {
      if (current && !markRow(row, current, isAfterBreak)) heading = undefined;
      if (found.columns.size > 0) {
        heading = { ...found, columns: new Map([...(heading?.columns ?? []), ...found.columns]) };
      }
    }
    isFirst = count === 1 && !heading;
    isAfterBreak &&= row.length !== heading?.width;
  }

  for (const [y, row] of rows.entries()) yield readRow(row, y);
}

const filled = (row: TextField[]): number => new Set(row.filter(({ text }) => text)).size;

/** Whether a row starts a table that has no masked column. */
function isOtherHeading(
  row: TextField[],
  y: number,
  heading: Heading,
  isAfterBreak: boolean,
): boolean {
  if (filled(row) < 2 || y === heading.y + 1 || row.some(({ text = "" }) => /\d/.test(text)))
    return false;
  const labels = row.filter(({ text }) => fit(text, "other") === Fit.label).length;
  return row.every((cell) => cell.isHeading) || labels * 2 >= filled(row) + (isAfterBreak ? 0 : 1);
}

/** Marks a row's masked cells. It gives false if the row shows that a guessed table has ended. */
function markRow(
  row: TextField[],
  { columns, width, isGuess }: Heading,
  isAfterBreak: boolean,
): boolean {
  const surplus = row.length - width;
  // A section's title, a note or a sentence stands on a row of its own.
  const isAside = width > 1 && filled(row) === 1;
  const isLoose = isGuess || isAside || (isAfterBreak && surplus !== 0);
  let goesOn = !isGuess;
  for (const [x, match] of columns) {
    const cell = row[x];
    const suits = (each: TextField | undefined): number => fit(each?.text, match.kind);
    if (surplus !== 0 && !isAside) {
      // A delimiter too many or too few has moved the value, by this many cells at most.
      const near = row.slice(Math.max(Math.min(x, x + surplus), 0), Math.max(x, x + surplus) + 1);
      const clear = near.filter((each) => suits(each) === Fit.clear);
      for (const each of clear) each.match ??= match;
      const isSettled = clear.length > 0 && (match.kind !== "address" || surplus < 0);
      if (isSettled || isLoose) continue;
      for (const each of near) {
        const mayBeIt =
          match.kind === "number"
            ? suits(each) > Fit.unknown
            : surplus > 0 || each === cell || suits(each) > Fit.unknown;
        if (mayBeIt && each.text && !each.match) Object.assign(each, { match, isInDoubt: true });
      }
    } else if (cell && !TOTAL.test(cell.text ?? "")) {
      const isShared = [x - 1, x + 1].some((at) => row[at] === cell && !columns.has(at));
      // The only cell of a row still stands under its heading, unless it starts the row as a title does.
      const isInPlace = !isShared && (!isLoose || (isAside && !isGuess && x > 0));
      const isValue = isInPlace || suits(cell) > Fit.unknown;
      if (isValue) cell.match ??= match;
      goesOn ||= isValue || (width > 1 && !isAside);
    }
  }
  return goesOn;
}
