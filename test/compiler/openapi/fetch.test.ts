import { gzipSync } from "node:zlib";
import { afterEach, expect, it, vi } from "vitest";
import { fetchBytes } from "../../../src/compiler/openapi/fetch.js";
import { refusal, serve } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

it("follows redirects within the origin only, and unpacks the reply", async () => {
  const other = await serve({});
  const { origin } = await serve({
    "/in": (response) => response.writeHead(302, { location: "/spec" }).end(),
    "/out": (response) => response.writeHead(302, { location: `${other.origin}/login` }).end(),
    "/spec": (response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("a")),
  });
  expect(await fetchBytes(`${origin}/in`)).toMatchObject({
    url: `${origin}/spec`,
    bytes: Buffer.from("a"),
  });
  expect(await fetchBytes(`${origin}/out`)).toMatchObject({
    status: 302,
    location: `${other.origin}/login`,
  });
  expect(other.requests).toEqual([]);
});

it("goes through the proxy that the environment names", async () => {
  const proxy = await serve({ "http://spec.invalid/a": "through the proxy" });
  vi.stubEnv("http_proxy", proxy.origin);
  vi.stubEnv("no_proxy", "");
  expect(String((await fetchBytes("http://spec.invalid/a")).bytes)).toBe("through the proxy");
});

it("gives up on a body that never ends", async () => {
  const { origin } = await serve({ "/a": (response) => response.write("a") });
  expect((await refusal(() => fetchBytes(`${origin}/a`, { timeoutMs: 100 }))).message).toContain(
    "0.1 s",
  );
});

it("refuses a reply that is too large before reading it", async () => {
  const { origin } = await serve({
    "/a": (response) => response.writeHead(200, { "content-length": 2 ** 30 }).write("a"),
  });
  expect((await refusal(() => fetchBytes(`${origin}/a`))).code).toBe("too-large");
});

it("shows no credential from the address when it fails", async () => {
  const { origin } = await serve({ "/a": (response) => response.destroy() });
  const error = await refusal(() =>
    fetchBytes(`${origin.replace("//", "//me:s3cret@")}/a?group=x&api_key=s3cret`),
  );
  expect(error).toMatchObject({
    code: "unreachable",
    location: { file: `${origin}/a?group=x&api_key=***` },
  });
  expect(JSON.stringify(error)).not.toContain("s3cret");
});
