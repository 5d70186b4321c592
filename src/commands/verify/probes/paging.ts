import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../base/fields.js";
import type { Paging } from "../../../contract/operation.js";
import {
  aboutPage,
  fieldsIn,
  findList,
  headerField,
  isAboutRecord,
  isTotal,
  pathOf,
} from "../../../wire/paging-fields.js";
import { type ToolAnswer, rowKey } from "../answer.js";
import type { Trial } from "../caller.js";
import type { Mend } from "../result.js";
import type { Run } from "../run.js";
import { asArgument, type Leaf, withArgument } from "../values.js";
import { type Baseline, hiding, keysIn, reportIgnored } from "./filters.js";

const PAGES_WALKED = 3;
/** A longer list is not read to its end. */
const MOST_ROWS = 500;
/** The names of a page's number and size, for a spec that leaves them out or has them wrong. */
const USUAL_NAMES = [
  ["pageNum", "pageSize"],
  ["page", "size"],
  ["pageNo", "pageSize"],
  ["current", "size"],
  ["page", "pageSize"],
  ["page", "limit"],
  ["page", "per_page"],
] as const;

/** Tries whether small pages add up to the list, and whether the list agrees with its total. */
export function probePaging(run: Run, baseline: Baseline): Promise<void> {
  return new PagingProbe(run, baseline).complete();
}

class PagingProbe {
  readonly #run: Run;
  readonly #baseline: Baseline;
  readonly #paging: Paging;
  /** The rows of the call that asked for no particular page. */
  readonly #keys: string[];
  readonly #position: Leaf | undefined;
  readonly #size: Leaf | undefined;
  readonly #answers = new Map<string, ToolAnswer>();

  constructor(run: Run, baseline: Baseline) {
    this.#run = run;
    this.#baseline = baseline;
    this.#paging = baseline.tool.operation?.data.paging || {};
    this.#keys = baseline.rows.map(rowKey);
    this.#answers.set(JSON.stringify([baseline.args, undefined]), baseline.answer);
    const leaves = run.values.leaves(baseline.tool);
    [this.#position, this.#size] = [this.#paging.argument, this.#paging.sizeArgument].map((path) =>
      leaves.find(({ argument }) => argument === [path].flat().join(".")),
    );
  }

  async complete(): Promise<void> {
    const { tool, args, answer } = this.#baseline;
    const { by } = this.#paging;
    const keys = this.#keys;
    if (tool.operation?.data.paging === false || new Set(keys).size < keys.length) return;
    if (by === undefined && this.#size) {
      // A service may have a least size of its own, so this asks for as many rows as it can.
      const fewer = this.#fit(this.#size, keys.length - 1 || undefined);
      const cut =
        fewer !== undefined && (await this.#call(withArgument(args, this.#size.path, fewer)));
      if (cut && isDeepStrictEqual(cut.value, answer.value))
        reportIgnored(this.#run, tool, this.#size, "a smaller limit gave the same rows");
      return;
    }
    if (by === undefined) {
      const total = totalOf(answer, this.#paging) ?? 0;
      if (total <= keys.length || !isBarePage(answer)) return;
      const message =
        "The API gives only part of its total, and the tool has no argument for the next page.";
      return this.#report(message, await this.#findNames());
    }

    const smallest = [keys.length > 3 ? 2 : 1, 2, 5, 10]
      .map((size) => this.#fit(this.#size, size))
      .find(Boolean);
    const sized =
      this.#size && Number(smallest) < keys.length && withArgument(args, this.#size.path, smallest);
    const small = sized && (await this.#call(sized)).ok ? sized : args;
    let first = await this.#call(small);
    let { length } = keysIn(first, tool);
    // A list whose order changes by itself shows nothing.
    if (length === 0 || !this.#agrees(keysIn(first, tool))) return;
    const position = by === "page" || by === "offset" ? this.#position : undefined;
    if (position && small !== args && length === keys.length) {
      // Many services heed a size only beside a number.
      const start = this.#fit(position, this.#paging.first ?? (by === "page" ? 1 : 0));
      first = await this.#call(withArgument(small, position.path, start));
      length = keysIn(first, tool).length || length;
    }
    const ignoresSize = small !== args && length === keys.length;
    const hasMore =
      length < keys.length ||
      (totalOf(answer, this.#paging) ?? 0) > length ||
      /there is more/.test(answer.notes._paging?.message ?? "");

    const count = this.#run.findings.length;
    if (by === "cursor" && hasMore) await this.#tryCursor(small, first);
    if (by === "page" || by === "offset") {
      if (hasMore) await this.#tryNumbers(small, length, by);
      else if (ignoresSize) await this.#tryWholeList(small);
    }
    if (this.#run.findings.length > count) return;
    if (ignoresSize && hasMore && this.#size && Number(smallest) < length) {
      const larger = await this.#call(
        withArgument(args, this.#size.path, this.#fit(this.#size, length + 1)),
      );
      if (keysIn(larger, tool).length === length)
        return reportIgnored(
          this.#run,
          tool,
          this.#size,
          "a smaller and a larger page had the same length",
        );
    }
    if (length < keys.length && totalOf(first, this.#paging) === length)
      return this.#report(
        "The API's total counts only the page, so one page passes for the whole list.",
      );
    // Rows may come and go while they are read, so the fault must show twice.
    const isLong = (totalOf(answer, this.#paging) ?? Infinity) > MOST_ROWS;
    if (!isLong && (await this.#missesTotal()) && (await this.#missesTotal()))
      this.#report("The rows of all pages do not add up to the API's total.");
  }

  async #tryNumbers(small: Fields, length: number, by: "page" | "offset"): Promise<void> {
    const { tool } = this.#baseline;
    const position = this.#position;
    if (!position) return;
    const walk = async (way: string, start: number): Promise<string[]> => {
      const keys: string[] = [];
      for (
        let page = 0;
        page < PAGES_WALKED && (page < 2 || keys.length < this.#keys.length);
        page++
      ) {
        const number = start + page * (way === "page" ? 1 : length);
        const given = this.#fit(position, number);
        // The server refuses a number below the spec's minimum.
        const isBarred = given === undefined && position.place === "query";
        const trial = isBarred ? { query: `${position.name}=${number}` } : undefined;
        keys.push(
          ...keysIn(await this.#call(withArgument(small, position.path, given), trial), tool),
        );
      }
      return keys;
    };
    const isRight = (keys: string[]): boolean => keys.length > length && this.#agrees(keys);
    const planned = this.#paging.first ?? (by === "offset" ? 0 : undefined);
    for (const way of by === "page" ? ["page", "offset"] : ["offset", "page"]) {
      for (const first of planned === 0 ? [0, 1] : [1, 0]) {
        if (!isRight(await walk(way, first))) continue;
        if (way === by && (planned ?? first) === first) return;
        const { argument } = position;
        const entry = ["tools", tool.name];
        const description = `${way === "page" ? "The page's number" : "The position of the first row"}, from ${first}.`;
        const bounds = position.item.kind === "number" && {
          minimum: first,
          default: position.required ? undefined : first,
        };
        return this.#report(
          `${argument} counts ${way === "page" ? "pages" : "rows"} from ${first}, and the server counts ${by === "page" ? "pages" : "rows"}${planned === undefined ? "" : ` from ${planned}`}, so rows are skipped or repeated.`,
          [
            { path: [...entry, "paging"], value: { by: way, argument, first } },
            { path: [...entry, "args", argument], value: { ...bounds, description } },
          ],
        );
      }
    }
    const walked = await walk(by, planned ?? 1);
    if (walked.length > length && new Set(walked).size === length) {
      const names = await this.#findNames();
      const mends = names && [...names, ...(hiding(this.#run, tool, position) ?? [])];
      return this.#report(
        `Paging does not move on: each ${position.argument} gives the same rows.`,
        mends,
      );
    }
    this.#report("Its pages do not add up to the list: rows are skipped or repeated.");
  }

  /** The size made no difference. If the number makes none either, the API does not page. */
  async #tryWholeList(small: Fields): Promise<void> {
    const { tool, answer } = this.#baseline;
    const [position, size, { length }] = [this.#position, this.#size, this.#keys];
    if (!position || !size) return;
    const later = await this.#call(withArgument(small, position.path, this.#fit(position, 2)));
    if (keysIn(later, tool).join() !== this.#keys.join()) return;
    // A round number of rows may be a limit, and the model must then go on hearing that there may be more.
    const isWhole = totalOf(answer, this.#paging) === length || length % 5 !== 0;
    const [first, second] = [position, size].map((leaf) => hiding(this.#run, tool, leaf));
    const mends = isWhole &&
      first &&
      second && [{ path: ["tools", tool.name, "paging"], value: false }, ...first, ...second];
    this.#report(
      `The API ignores ${position.argument} and ${size.argument}: each page is the same list.`,
      mends || undefined,
    );
  }

  async #tryCursor(small: Fields, first: ToolAnswer): Promise<void> {
    const { tool } = this.#baseline;
    const [keys, position] = [keysIn(first, tool), this.#position];
    const leadsOn = async (args: Fields): Promise<boolean> => {
      const next = keysIn(await this.#call(args), tool);
      return next.length > 0 && this.#agrees([...keys, ...next]);
    };
    const next = first.notes._paging?.nextArguments;
    // A link is followed only by `allPages`.
    if (!position || (next ? await leadsOn(next) : first.notes._headers?.link)) return;
    const fields = fieldsIn(first.value).filter(
      ({ kind, keys: path }) =>
        /string|number/.test(kind) && path.every((key) => /^[a-z_]\w*$/i.test(key)),
    );
    for (const field of fields.sort((a, b) => b.kind.localeCompare(a.kind)).slice(0, 5)) {
      const value = this.#fit(position, field.value);
      if (value === undefined || !(await leadsOn(withArgument(small, position.path, value))))
        continue;
      const paging = { by: "cursor", argument: position.argument, next: pathOf(field) };
      return this.#report(
        `The next ${position.argument} is in ${paging.next}, where the server does not look.`,
        [{ path: ["tools", tool.name, "paging"], value: paging }],
      );
    }
    this.#report(
      `Paging does not move on: the next ${position.argument} does not give the next rows.`,
    );
  }

  /** Looks for undeclared arguments with which the second page of one row is the second or third row. */
  async #findNames(): Promise<Mend[] | undefined> {
    const { tool, args } = this.#baseline;
    const declared = tool.input.properties.map(({ name }) => name);
    for (const [argument, sizeArgument] of USUAL_NAMES.filter(
      ([name]) => !declared.includes(name),
    )) {
      const trial = { query: `${argument}=2&${sizeArgument}=1` };
      const index = this.#keys.indexOf(
        keysIn(await this.#run.call(tool, args, { trial }), tool).join(),
      );
      if (index !== 1 && index !== 2) continue;
      const first = 2 - index;
      const added = [argument, sizeArgument]
        .filter((name) => !declared.includes(name))
        .map((name) => ({
          path: ["tools", tool.name, "args", name],
          value: {
            in: "query",
            type: "integer",
            optional: true,
            minimum: name === argument ? first : 1,
          },
        }));
      return [
        {
          path: ["tools", tool.name, "paging"],
          value: { by: "page", argument, first, sizeArgument },
        },
        ...added,
      ];
    }
    return undefined;
  }

  async #missesTotal(): Promise<boolean> {
    const { tool, args } = this.#baseline;
    const { notes } = await this.#run.call(tool, args, { read: { allPages: true } });
    const { items, total, nextArguments } = notes._paging ?? {};
    return total !== undefined && items !== total && nextArguments === undefined;
  }

  /** Whether these rows are the list's, in its order, with none twice. */
  #agrees(keys: string[]): boolean {
    const isInStep = keys.every((key, at) => key === (this.#keys[at] ?? key));
    return isInStep && new Set(keys).size === keys.length;
  }

  #fit(leaf: Leaf | undefined, value: unknown): unknown {
    return leaf && asArgument(value, leaf, this.#run.project.server.schemas);
  }

  async #call(args: Fields, trial?: Trial): Promise<ToolAnswer> {
    const key = JSON.stringify([args, trial]);
    const answer =
      this.#answers.get(key) ?? (await this.#run.call(this.#baseline.tool, args, { trial }));
    this.#answers.set(key, answer);
    return answer;
  }

  #report(message: string, mends?: Mend[]): void {
    const fix = mends
      ? "Correct the tool's paging and args in mcp.yaml."
      : "Correct it in the service, or state the tool's paging in mcp.yaml. Until then, its lists may be partial.";
    const { tool } = this.#baseline;
    this.#run.report({
      code: "paging",
      tool: tool.name,
      argument: this.#position?.argument,
      message,
      fix,
      mends,
    });
  }
}

/** The number of rows on all pages, where the reply says. */
function totalOf({ value, notes }: ToolAnswer, paging: Paging): number | undefined {
  const fields = fieldsIn(value);
  const headers = Object.entries(notes._headers ?? {}).map(([name, text]) =>
    headerField(name, text),
  );
  const about = aboutPage([...fields, ...headers], findList(fields, paging.items)?.keys ?? []);
  const total = notes._paging?.total ?? Number(about.find(isTotal)?.value ?? NaN);
  return Number.isInteger(total) ? total : undefined;
}

/** Whether a reply is a list and its total, and not a record whose total is an amount. */
function isBarePage({ value }: ToolAnswer): boolean {
  const fields = fieldsIn(value);
  const list = findList(fields);
  const total = fields.find(isTotal)?.value;
  const rows = list?.value as Fields[];
  const isSum = Object.keys(rows[0] ?? {}).some(
    (key) => rows.reduce((sum, row) => sum + Number(row[key]), 0) === total,
  );
  // A page that the API chose for itself has a round length.
  return !isSum && rows.length % 5 === 0 && !isAboutRecord(aboutPage(fields, list?.keys ?? []));
}
