// The threads rely on how jq-wasm and V8 work inside. These tests fail when a new version of either differs.
import { expect, test } from "vitest";
import { MIB, measureMemoryWith, pause } from "../../../src/runtime/base/memory.js";
import type { Waiter } from "../../../src/runtime/core/platform.js";
import { runJq } from "../../../src/runtime/node/threads.js";

function run(program: string, json: string, memory: number) {
  measureMemoryWith(() => memory * MIB);
  const { signal } = new AbortController();
  const waiter = { identity: { caller: { id: "a" } }, signal, hold: () => undefined };
  return runJq({ program, input: Buffer.from(json) }, waiter as unknown as Waiter);
}

test("jq reads the bytes that it is given, and grows only as far as the memory allows", async () => {
  const program = "(.[0] * 20000000) | utf8bytelength";
  expect(await run(program, '["字"]', 1024)).toMatchObject({ stdout: "60000000" });
  await expect(run(program, '["字"]', 128)).rejects.toMatchObject({ code: "TOO_LARGE" });
});

test("garbage is collected before jq gets a large input", async () => {
  const garbage = new WeakRef({});
  await pause();
  const running = run("(", " ".repeat(5 * MIB), 1024);
  await pause();
  expect(garbage.deref()).toBeUndefined();
  await running;
});
