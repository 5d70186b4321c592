import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { KilnError } from "../../../src/compiler/diagnostics/diagnostic.js";
import { watchProject, type WatchOptions } from "../../../src/commands/generate/watch.js";
import { change, put } from "../../compiler/write/support.js";
import { release, SHOP, shop, specOf } from "./support.js";

/** Returns a function that waits for the next outcome. */
function watch(root: string, options: Partial<WatchOptions> = {}): () => Promise<unknown> {
  const stop = new AbortController();
  const events = new EventEmitter();
  const outcomes = on(events, "outcome");
  const onOutcome = (outcome: unknown): void => void events.emit("outcome", outcome);
  const watching = watchProject(root, { ...options, signal: stop.signal, onOutcome });
  onTestFinished(() => {
    stop.abort();
    return watching;
  });
  return async () => (await outcomes.next()).value[0];
}

it("follows the spec and the manifest, and outlives a mistake", async () => {
  const root = await shop();
  const next = watch(root);
  expect(await next()).toMatchObject({ status: "unchanged" });
  put(root, "../spec.json", "{");
  expect(await next()).toBeInstanceOf(KilnError);
  release(root, { "GET /orders": { id: "listOrders", query: { page: "integer" } } });
  expect(await next()).toMatchObject({ status: "written", changes: [{ name: "list_orders" }] });
  change(root, "mcp.yaml", (text) => text.replace("Ours.", "Better."));
  expect(await next()).toMatchObject({ status: "written", changes: [{ name: "get_pet" }] });
});

it("fetches a URL again", async () => {
  let spec = specOf(SHOP);
  const server = createServer((_, response) => response.end(spec)).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const source = `http://127.0.0.1:${(server.address() as AddressInfo).port}/spec.json`;
  const next = watch(await shop(), { source, pollMs: 10 });
  expect(await next()).toMatchObject({ changes: [] });
  spec = specOf({ ...SHOP, "GET /pets": { id: "listPets" } });
  expect(await next()).toMatchObject({ changes: [{ name: "list_pets", breaking: true }] });
});
