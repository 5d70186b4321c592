import { Duplex } from "node:stream";
import type { Socket } from "node:net";
import { Agent } from "./dispatchers.js";

/**
 * undici compiles its parser, and Node compiles undici, on the first request. This makes that
 * request of a stream in memory, so that nothing is sent and the first real call does not wait.
 */
export async function warmHttpClient(): Promise<void> {
  const socket = new Duplex({
    read() {},
    write(_request, _encoding, done) {
      this.push("HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}");
      done();
    },
  });
  const agent = new Agent({
    connect: (_options, done) => queueMicrotask(() => done(null, socket as Socket)),
  });
  await new Promise((end) => {
    const handler = { onRequestStart() {}, onResponseEnd: end, onResponseError: end };
    agent.dispatch({ origin: "http://warm-up.invalid", path: "/", method: "GET" }, handler);
  });
  await agent.destroy();
}
