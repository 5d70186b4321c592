import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** For a program that cannot choose a port itself, or must come back on the same one. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
