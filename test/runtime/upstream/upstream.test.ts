import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { SettingsError } from "../../../src/base/errors.js";
import type { Operation } from "../../../src/contract/operation.js";
import { file, int64 } from "../../../src/runtime/generated.js";
import { SPRING_QUIRKS } from "../../../src/spring/dialect/spring.js";
import { connect, failure, serve, startService } from "./harness.js";

const JSON_BODY = { mediaType: "application/json" };

describe("requests", () => {
  it.each(["GET", "DELETE", "POST"])("sends an exact JSON body with %s", async (method) => {
    const { call, requests } = await serve();
    await call(
      { method, input: () => z.object({ id: int64() }), body: JSON_BODY },
      { id: "9223372036854775807" },
    );
    expect(requests).toMatchObject([
      {
        method,
        text: '{"id":9223372036854775807}',
        headers: { "content-type": "application/json" },
      },
    ]);
  });

  it("checks a body's rules only when it is sent", async () => {
    const { call, requests } = await serve();
    const operation = {
      method: "POST",
      body: { ...JSON_BODY, rules: () => z.looseObject({ name: z.string() }) },
    };
    expect(await failure(call(operation, { age: 3 }))).toMatchObject({
      code: "INVALID_ARGUMENTS",
      message: expect.stringContaining("name"),
    });
    await call(operation, {});
    expect(requests).toMatchObject([{ text: "" }]);
  });

  it("passes the trace on, and asks Spring not to redirect", async () => {
    const { call, requests } = await serve(undefined, { api: { quirks: SPRING_QUIRKS } });
    const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
    await call({ accept: ["*/*"] }, {}, { traceparent, tracestate: "a=1" });
    expect(requests[0]?.headers).toMatchObject({
      traceparent,
      tracestate: "a=1",
      accept: "application/json, */*;q=0.8",
      "x-requested-with": "XMLHttpRequest",
    });
  });

  it("lets hooks change the request and the reply", async () => {
    const { call, requests } = await serve(
      { json: { a: 1 } },
      {
        api: { auth: { type: "bearer" } },
        env: { API_AUTH: "old" },
        hooks: {
          async beforeRequest(request, { capability, caller }) {
            await Promise.resolve();
            request.url += "?signed=1";
            request.headers["Authorization"] = `${capability} ${caller.id}`;
          },
          afterReply: (reply, { route }) => ({ ...reply, kind: "json", value: route }),
        },
      },
    );
    expect(await call()).toMatchObject({ value: "GET /things" });
    expect(requests).toMatchObject([
      { url: "/things?signed=1", headers: { authorization: "probe local" } },
    ]);
  });
});

describe("settings", () => {
  it("keeps base paths, and lets API_BASE_URL replace every server", async () => {
    const { url, requests } = await startService();
    const declared = connect({ api: { baseUrl: `${url}/v1/` } });
    await declared.call();
    await declared.call({ baseUrl: "/uploads" });
    await declared.call({ baseUrl: `${url}/other` });
    await connect({ api: { baseUrl: `${url}/v1` }, env: { API_BASE_URL: `${url}/测试?v=2` } }).call(
      { baseUrl: `${url}/other` },
    );
    expect(requests.map((request) => request.url)).toEqual([
      "/v1/things",
      "/uploads/things",
      "/other/things",
      "/%E6%B5%8B%E8%AF%95/things?v=2",
    ]);
  });

  it.each([
    undefined,
    "${API_BASE_URL}",
    "/api/v3",
    "127.0.0.1:8080",
    "http://{host}/v1",
    "http://me:hunter2@127.0.0.1",
  ])("names API_BASE_URL when it is %s", async (value) => {
    const error = await failure(connect({ env: { API_BASE_URL: value } }).call());
    expect(error).toMatchObject({
      retryable: false,
      message: expect.stringContaining("API_BASE_URL"),
    });
    expect(error.message).not.toContain("hunter2");
  });

  it.each([
    ["API_TIMEOUT_MS", "30s"],
    ["API_RETRIES", "-1"],
    ["API_HEADERS", "Authorization: x"],
    ["API_HEADERS", '{"x-id": 1873456789012345679}'],
  ])("refuses %s=%s", (name, value) => {
    expect(() => connect({ env: { [name]: value } })).toThrow(SettingsError);
    expect(() => connect({ env: { [name]: value } })).toThrow(name);
  });
});

describe("files", () => {
  const upload: Partial<Operation> = {
    method: "POST",
    input: () => z.object({ scan: file(), title: z.string().optional() }),
    body: { mediaType: "multipart/form-data" },
  };

  function makeFolders(): string {
    const parent = mkdtempSync(join(tmpdir(), "uploads-"));
    onTestFinished(() => rmSync(parent, { recursive: true }));
    for (const name of ["files", "files-private"]) {
      mkdirSync(join(parent, name));
      writeFileSync(join(parent, name, "a.pdf"), name);
    }
    symlinkSync(join(parent, "files-private"), join(parent, "files", "link"), "junction");
    return join(parent, "files");
  }

  it("sends multipart that another parser reads back", async () => {
    const { call, requests } = await serve();
    await call(upload, {
      title: "发票",
      scan: { filename: '../病历 "1".png', base64: "AP8NCg==" },
    });
    const { bytes, headers } = requests[0]!;
    const form = await new Response(bytes, {
      headers: { "content-type": headers["content-type"]! },
    }).formData();
    const scan = form.get("scan") as File;
    expect([form.get("title"), scan.name, scan.type]).toEqual([
      "发票",
      '病历 "1".png',
      "image/png",
    ]);
    expect([...new Uint8Array(await scan.arrayBuffer())]).toEqual([0, 255, 13, 10]);
  });

  it("sends a file under MCP_FILES_DIR as the whole body", async () => {
    const { call, requests } = await serve(undefined, { env: { MCP_FILES_DIR: makeFolders() } });
    await call(
      { ...upload, body: { mediaType: "*/*", argument: "scan" } },
      { scan: { path: "a.pdf" } },
    );
    expect(requests).toMatchObject([
      { text: "files", headers: { "content-type": "application/pdf" } },
    ]);
  });

  it("refuses every other path, and damaged base64", async () => {
    const folder = makeFolders();
    const { call, requests, url } = await serve(undefined, { env: { MCP_FILES_DIR: folder } });
    const paths = [
      "../files-private/a.pdf",
      `${folder}-private/a.pdf`,
      "link/a.pdf",
      "missing.pdf",
      ".",
      "a.pdf\0",
    ];
    for (const scan of [
      ...paths.map((path) => ({ path })),
      { filename: "a", base64: "not base64!" },
    ]) {
      expect((await failure(call(upload, { scan }))).code).toBe("INVALID_ARGUMENTS");
    }
    const unset = await failure(
      connect({ env: { API_BASE_URL: url } }).call(upload, {
        scan: { path: join(folder, "a.pdf") },
      }),
    );
    expect(unset.message).toContain("MCP_FILES_DIR");
    expect(requests).toEqual([]);
  });
});

describe("a named API", () => {
  const api = { auth: { type: "bearer" } } as const;
  const apis = { policy: api };

  it("has an address and a credential of its own", async () => {
    const policy = await startService();
    const env = { API_AUTH: "one", POLICY_API_AUTH: "two", POLICY_API_BASE_URL: policy.url };
    const { call, requests } = await serve(undefined, { api, apis, env });
    await call();
    await call({ api: "policy" });
    expect(requests).toMatchObject([{ headers: { authorization: "Bearer one" } }]);
    expect(policy.requests).toMatchObject([{ headers: { authorization: "Bearer two" } }]);
  });

  it("borrows neither from the unnamed API, and asks for its own variables", async () => {
    const { call, requests } = await serve(undefined, { api, apis });
    expect((await failure(call({ api: "policy" }))).message).toContain("Set POLICY_API_BASE_URL");
    expect(requests).toEqual([]);

    const policy = await startService({ status: 401 });
    const env = { API_AUTH: "one", POLICY_API_BASE_URL: policy.url };
    const refused = await failure(connect({ api, apis, env }).call({ api: "policy" }));
    expect(refused.hint).toContain("Set POLICY_API_AUTH");
    expect(policy.requests[0]?.headers).not.toHaveProperty("authorization");
  });
});
