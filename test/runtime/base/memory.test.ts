import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { Lease, MIB, measureMemoryWith } from "../../../src/runtime/base/memory.js";
import { Deadline } from "../../../src/runtime/upstream/net/deadline.js";
import { workbookOf } from "../../support/workbook.js";
import { type Responder, json, raw } from "../support/api.js";
import { getClaim, tool } from "../support/catalog.js";
import { failureOf, start } from "../support/session.js";

/** A server with a Worker's memory. The id `1` gets the reply, and any other a short one. */
async function serve(respond: Responder) {
  const { call } = await start({
    entries: [tool("export", getClaim)],
    respond: (response, request) =>
      (request.url.includes("/1") ? respond : json({ alive: true }))(response, request),
    catalog: { builtins: ["call_read_tool"] },
  });
  measureMemoryWith(() => 128 * MIB);
  return (more: object, id = "1") =>
    call("call_read_tool", { name: "export", arguments: { id }, ...more });
}

function withFakeTime(): void {
  measureMemoryWith(() => 512 * MIB);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

test("large work waits in order, and neither the oldest nor small work ever does", async () => {
  withFakeTime();
  const [first, second, third, small] = [new Lease(), new Lease(), new Lease(), new Lease()];
  expect([first.hold(3 * MIB), second.hold(3 * MIB)]).toEqual([undefined, undefined]);
  expect([first.hold(9 * MIB), small.hold(1000)]).toEqual([undefined, undefined]);
  const order: string[] = [];
  void third.hold(9 * MIB)!.then(() => order.push("third"));
  void second.hold(9 * MIB)!.then(() => order.push("second"));
  first.release();
  await vi.advanceTimersByTimeAsync(1);
  expect(order).toEqual(["second"]);
  // The second now waits for something else, such as its user.
  await vi.advanceTimersByTimeAsync(60_000);
  expect(order).toEqual(["second", "third"]);
  for (const lease of [second, third, small]) lease.release();
});

test("a wait for memory does not count against the API's time", async () => {
  withFakeTime();
  const deadline = new Deadline(1000, undefined, () => new Promise((go) => setTimeout(go, 5000)));
  const waited = deadline.run(() => deadline.hold(1));
  await vi.advanceTimersByTimeAsync(5000);
  await waited;
  const late = deadline.run(() => new Promise(() => {})).catch((error) => error.reason);
  await vi.advanceTimersByTimeAsync(1000);
  expect(await late).toBe("timeout");
});

const LIST = JSON.stringify(Array(1500).fill({ n: 1, text: "x".repeat(1000) }));

test.each<[string, Responder]>([
  ["a length", raw("application/json", LIST, { "content-length": String(LIST.length) })],
  ["a closing connection", raw("application/json", LIST, { connection: "close" })],
  ["gzip", raw("application/json", gzipSync(LIST), { "content-encoding": "gzip" })],
])("replies that take turns arrive whole, with %s", async (_, respond) => {
  const read = await serve(respond);
  const results = await Promise.all([1, 2, 3].map(() => read({ select: ["n"] })));
  for (const { structuredContent } of results)
    expect(structuredContent).toEqual({ result: Array(1500).fill({ n: 1 }) });
});

const gzipped = (text: string) =>
  raw("application/json", gzipSync(text, { level: 1 }), { "content-encoding": "gzip" });

test.each<[string, () => Responder, object]>([
  ["a long reply", () => raw("text/plain", "x".repeat(7 * MIB)), {}],
  ["a gzip bomb", () => gzipped(" ".repeat(7 * MIB)), {}],
  ["a list of empty objects", () => gzipped(`[${"{},".repeat(400_000)}{}]`), {}],
  ["a zip bomb", () => raw("application/zip", workbookOf(" ".repeat(10 * MIB))), { rows: true }],
  ["a wide CSV", () => raw("text/csv", `${",".repeat(999)}a${"\n1".repeat(300)}`), { rows: true }],
  ["a filter that grows", () => json({}), { filter: '"x" * 60000000 | length' }],
  ["a filter with a long output", () => json({}), { filter: '"x" * 7000000' }],
])("past its memory, %s is refused and the server lives", async (_, respond, more) => {
  const read = await serve(respond());
  expect(failureOf(await read(more)).code).toBe("TOO_LARGE");
  expect((await read({}, "2")).structuredContent).toEqual({ alive: true });
});
