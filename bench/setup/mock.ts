import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { BARE_ENV, PROCESSES, stop } from "./commands.js";

/** The API behind every server, in a process of its own. */
export async function startMock(): Promise<{ url: string; stop(): Promise<void> }> {
  const child = fork(join(PROCESSES, "mock-api.js"), { env: BARE_ENV, execArgv: [] });
  const [port] = (await once(child, "message")) as [number];
  return { url: `http://127.0.0.1:${port}`, stop: () => stop(child) };
}

let lastId = 100_000;

/** An id that no request has had, and text that only the mock's reply to it holds. */
export function nextItem(): { id: number; proof: string } {
  const id = ++lastId;
  return { id, proof: `item-${id}` };
}
