import { expect, test } from "vitest";
import { LogWriter, createLogger } from "../../../src/runtime/base/logger.js";

test("anything can be logged, at or above the level", () => {
  const lines: unknown[] = [];
  const writer = new LogWriter({ write: (line) => void lines.push(JSON.parse(line)) }, "info");
  const log = createLogger(writer, (fields) => fields, { traceId: "t" }).child({ part: "a" });
  const loop: Record<string, unknown> = { big: 1n, bytes: Buffer.alloc(3), at: new Date(0) };
  loop.self = loop;

  log.debug("Hidden");
  log.info({ loop, level: "forged", traceId: "forged" }, "Odd values");
  log.error(new Error("Outer", { cause: new TypeError("Inner") }));
  expect(lines).toMatchObject([
    {
      level: "info",
      part: "a",
      traceId: "t",
      loop: { big: "1", bytes: "[3 bytes]", at: "1970-01-01T00:00:00.000Z", self: "[omitted]" },
    },
    { level: "error", err: { message: "Outer", cause: { type: "TypeError" } } },
  ]);
});
