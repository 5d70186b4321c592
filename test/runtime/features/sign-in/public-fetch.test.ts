import { once } from "node:events";
import { type AddressInfo, createServer, isIP, type LookupFunction } from "node:net";
import http from "node:http";
import https from "node:https";
import { expect, it, onTestFinished, vi } from "vitest";
import { json, startApi } from "../../support/api.js";
import { createPublicFetch, publicLookup } from "../../../../src/runtime/node/public-fetch.js";

const resolvingTo =
  (...addresses: string[]): LookupFunction =>
  (_host, _options, answer) =>
    answer(
      null,
      addresses.map((address) => ({ address, family: isIP(address) })),
    );

/** Only asks the guard. Nothing connects. */
const passes = (...addresses: string[]): Promise<boolean> =>
  new Promise((resolve) =>
    publicLookup(resolvingTo(...addresses))("client.example.test", { all: true }, (error) =>
      resolve(!error),
    ),
  );

it("takes a name only if all its addresses are public", async () => {
  const inside = `0.0.0.0 10.1.2.3 100.100.0.1 127.0.0.1 169.254.1.1 172.31.0.1 192.168.0.1 198.18.0.1
    224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::ffff:7f00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1
    fc00::1 fd00::1 fe80::1 ff02::1 nonsense`;
  for (const address of inside.split(/\s+/))
    expect([address, await passes(address), await passes("11.0.0.1", address)]).toEqual([
      address,
      false,
      false,
    ]);
  expect([await passes(), await passes("11.0.0.1", "172.32.0.1", "2600::1")]).toEqual([
    false,
    true,
  ]);
});

it("does not connect to loopback, by name or by any spelling of its address", async () => {
  let connections = 0;
  const server = createServer((socket) => void (connections++, socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const fetchPublic = createPublicFetch(resolvingTo("127.0.0.1"));
  for (const host of [
    "client.example.test",
    "127.0.0.1",
    "2130706433",
    "0x7f.1",
    "[::ffff:127.0.0.1]",
  ])
    await expect(fetchPublic(`https://${host}:${port}/client.json`, {})).rejects.toThrow(
      "not at a public address",
    );
  await expect(fetchPublic(`http://client.example.test:${port}/`, {})).rejects.toThrow("http:");
  expect(connections).toBe(0);
});

it("reads a document, and follows no redirect", async () => {
  const api = await startApi((response, request) =>
    json({ ok: true }, request.url === "/moved" ? 302 : 200, { location: "/" })(response, request),
  );
  // The socket is replaced, since no public address may be reached from a test.
  const get = vi
    .spyOn(https, "get")
    .mockImplementation((url, _, answer) => http.get(api.url + new URL(url).pathname, answer));
  onTestFinished(() => get.mockRestore());
  const fetchPublic = createPublicFetch(resolvingTo());
  expect(await (await fetchPublic("https://client.example.test/", {})).json()).toEqual({
    ok: true,
  });
  expect((await fetchPublic("https://client.example.test/moved", {})).status).toBe(302);
  expect(api.requests).toHaveLength(2);
});
