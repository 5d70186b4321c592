import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { createMemoryStore } from "../../../src/runtime/base/store.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it("grants one of many claims, until it expires", async () => {
  const store = createMemoryStore();
  const claims = await Promise.all([1, 2, 3].map(() => store.claimOnce("key", 1000)));
  expect(claims).toEqual([true, false, false]);
  vi.advanceTimersByTime(1000);
  expect(await store.claimOnce("key", 1000)).toBe(true);
});

it("counts within a window that starts at the first count", async () => {
  const store = createMemoryStore();
  await store.count("key", 1000);
  vi.advanceTimersByTime(400);
  expect(await store.count("key", 1000, 3)).toEqual({ count: 4, resetMs: 600 });
  vi.advanceTimersByTime(600);
  expect(await store.count("key", 1000)).toEqual({ count: 1, resetMs: 1000 });
});

it("keeps a live claim however many others come and go", async () => {
  const store = createMemoryStore();
  await store.claimOnce("kept", 60_000);
  for (let index = 0; index < 5000; index++) {
    await store.claimOnce(`brief ${index}`, 1);
    vi.advanceTimersByTime(1);
  }
  expect(await store.claimOnce("kept", 60_000)).toBe(false);
});
