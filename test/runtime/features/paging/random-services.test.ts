import { expect, test } from "vitest";
import { ToolError } from "../../../../src/base/errors.js";
import type { Paging } from "../../../../src/contract/operation.js";
import type { ApiRequest, Send } from "../../../../src/runtime/core/call.js";
import { Pages } from "../../../../src/runtime/features/paging/follow.js";

const SERVICES = Number(process.env.SERVICES ?? 1500);

function randomOf(seed: number) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const pick = <Value>(...values: Value[]) => values[Math.floor(next() * values.length)]!;
  return { next, pick };
}

function traitsOf({ pick }: ReturnType<typeof randomOf>) {
  const by = pick("page", "page", "offset", "cursor", "link" as const);
  return {
    by,
    rows: pick(0, 1, 3, 7, 20, 23, 40, 41, 60, 87),
    cap: pick(10, 15, Infinity, Infinity),
    firstPage: pick(0, 1),
    isFirstStated: pick(true, false),
    countsInAskedSize: pick(true, false, false),
    says: pick("nothing", "total", "pages", "more", "own length", "total and more"),
    pastEnd: pick("empty", "empty", "404", by === "page" ? "last page" : "empty"),
    key: pick("id", "id", "orderNo", "none"),
    changes: pick(true, false, false),
    dropped: pick(0, 0, 0, 0.1, 0.3, 0.9),
    failure: pick("", "", "", "", "500", "404", "no list", "empty body", "code", "text"),
    failsAt: pick(2, 3, 4, 5),
  };
}

type Traits = ReturnType<typeof traitsOf>;

function serviceOf(traits: Traits, hidden: boolean[]): Send {
  const { by, rows, cap, firstPage, says, pastEnd, key, failure } = traits;
  let [requests, clock] = [0, 0];
  const rowOf = (n: number) => ({
    ...(key !== "none" && { [key]: key === "id" ? n : `O${n}` }),
    n,
    ...(traits.changes && { url: `/files?expires=${clock++}` }),
  });
  return async ({ args }) => {
    const json = (value: unknown) => ({ kind: "json", status: 200, headers: {}, value }) as const;
    if (++requests === traits.failsAt && failure) {
      if (failure === "no list") return json({ message: "Try again" });
      if (failure === "code") return json({ errcode: 45009, list: [], has_more: false });
      if (failure === "empty body") return { kind: "empty", status: 200, headers: {} };
      if (failure === "text")
        return { kind: "text", text: "Busy", mediaType: "text/plain", status: 200, headers: {} };
      const status = Number(failure);
      throw new ToolError(status === 404 ? "NOT_FOUND" : "UPSTREAM_ERROR", "Failed", { status });
    }
    const asked = Number(args.size ?? 10);
    const size = Math.min(asked, cap);
    const step = traits.countsInAskedSize ? asked : size;
    let start = Number(args.at ?? 0);
    if (by === "page") start = Math.max(Number(args.at ?? firstPage) - firstPage, 0) * step;
    if (start >= rows && start > 0) {
      if (pastEnd === "404") throw new ToolError("NOT_FOUND", "No such page", { status: 404 });
      if (pastEnd === "last page") start = Math.max(Math.ceil(rows / step) - 1, 0) * step;
    }
    const end = Math.min(start + size, rows);
    const numbers = Array.from({ length: Math.max(end - start, 0) }, (_, at) => start + at);
    const list = numbers.filter((n) => !hidden[n]).map(rowOf);
    return json({
      errcode: 0,
      list,
      ...(says.startsWith("total") && { total: rows }),
      ...(says === "own length" && (by === "page" || by === "offset") && { total: list.length }),
      ...(says === "pages" && { total_pages: Math.ceil(rows / size) }),
      ...(says.endsWith("more") && { has_more: end < rows }),
      ...(by === "cursor" && { next_cursor: end < rows ? String(end) : null }),
      ...(by === "link" && { next: end < rows ? `https://api.test/rows?at=${end}` : null }),
    });
  };
}

/** Where nothing is said of the end, a whole page of dropped rows cannot be told from it. */
function hiddenOf({ by, rows, dropped, says }: Traits, next: () => number): boolean[] {
  const saysEnd =
    by === "cursor" ||
    by === "link" ||
    /total|more/.test(says) ||
    (by === "page" && says === "pages");
  return Array.from({ length: rows }, (_, n) => (saysEnd || n % 5 !== 0) && next() < dropped);
}

test("any service gives the right rows, or a result that says it is partial", async () => {
  const [wrong, needless]: [unknown[], unknown[]] = [[], []];
  let whole = 0;
  for (let seed = 0; seed < SERVICES; seed++) {
    const random = randomOf(seed);
    const traits = traitsOf(random);
    // A 404 for the last page cannot be told from a 404 past the end.
    if (traits.failure === traits.pastEnd) traits.failure = "500";
    // Nor can a cap be found in a first page that has lost nearly all its rows.
    if (traits.dropped > 0.5) traits.countsInAskedSize = false;
    const hidden = hiddenOf(traits, random.next);
    const paging: Paging = {
      by: traits.by,
      argument: "at",
      first: traits.by === "page" && traits.isFirstStated ? traits.firstPage : undefined,
      next: traits.by === "cursor" ? "next_cursor" : undefined,
      sizeArgument: "size",
      size: 20,
    };
    const request = { operation: { paging }, args: {}, signal: new AbortController().signal };
    const pages = new Pages(request as ApiRequest, serviceOf(traits, hidden), { pages: 500 });
    const got: number[] = [];
    // A refusal of the first page is thrown, which cannot pass for a whole list.
    const failed = await (async () => {
      for await (const { fresh } of pages)
        got.push(...fresh.map((row) => (row as { n: number }).n));
    })().catch((error: unknown) => (error instanceof ToolError ? error : Promise.reject(error)));

    const right = hidden.flatMap((isHidden, n) => (isHidden ? [] : n));
    const reason = failed?.message ?? pages.shortfall?.reason;
    const report = JSON.stringify({
      seed,
      ...traits,
      got: got.length,
      right: right.length,
      reason,
    });
    if (!reason) whole++;
    if (!reason && got.join() !== right.join()) wrong.push(report);
    // A total that counts dropped rows, and rows that have no key, can leave a true doubt.
    const isPlain = !traits.failure && traits.key !== "none" && traits.rows !== 0;
    const isKnowable =
      !traits.dropped || (traits.dropped < 0.5 && /^(?:nothing|more)$/.test(traits.says));
    if (reason && isPlain && isKnowable && traits.pastEnd === "empty") needless.push(report);
  }
  expect({ wrong: wrong.slice(0, 12), needless: needless.slice(0, 12) }).toEqual({
    wrong: [],
    needless: [],
  });
  expect(whole).toBeGreaterThan(SERVICES / 2);
});
