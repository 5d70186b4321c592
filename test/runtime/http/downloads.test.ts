import { writeFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { raw, startApi } from "../support/api.js";
import { ID_NUMBER, catalogOf, tool } from "../support/catalog.js";
import { start, temporaryFolder } from "../support/session.js";
import { ALICE, BOB, TOKENS, bearer, startServer } from "./harness.js";

const PDF = Buffer.concat([Buffer.from("%PDF-1.7\n"), Buffer.alloc(40_000, 1)]);
const pdf = raw("application/pdf", PDF, {
  "content-disposition": "attachment; filename*=UTF-8''%E4%BF%9D%E5%8D%95.pdf",
});
const entries = [tool("download", { method: "GET", path: "/file", input: () => z.object({}) })];

async function clientOf(url: string, token: string, mode: "auto" | "legacy" = "auto") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: bearer(token) };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

async function download(respond = pdf, mode?: "legacy", redact = {}) {
  const api = await startApi(respond);
  const env = {
    ...TOKENS,
    API_BASE_URL: api.url,
    MCP_FILES_DIR: temporaryFolder(),
    MCP_SECRET: "s".repeat(32),
  };
  const serve = async () =>
    (await startServer(env, { catalog: catalogOf(entries, { redact }) })).url;
  const url = await serve();
  const alice = await clientOf(url, ALICE, mode);
  const result = await alice.callTool({ name: "download" });
  const link = result.content.find((block) => block.type === "resource_link")!;
  return {
    url,
    serve,
    alice,
    link,
    uri: link.uri,
    saved: result.structuredContent as Record<string, string>,
  };
}

test.each([undefined, "legacy"] as const)(
  "a saved file has a link that only its caller reads (%s)",
  async (mode) => {
    const { url, serve, alice, link, uri, saved } = await download(pdf, mode);
    expect(link).toMatchObject({ name: "保单.pdf", mimeType: "application/pdf", size: PDF.length });
    expect(saved).toMatchObject({ saved: true, uri, path: expect.stringContaining("保单.pdf") });
    const contents = [{ uri, mimeType: "application/pdf", blob: PDF.toString("base64") }];
    expect((await alice.readResource({ uri })).contents).toEqual(contents);
    const replica = await clientOf(await serve(), ALICE);
    expect((await replica.readResource({ uri })).contents).toEqual(contents);

    const bob = await clientOf(url, BOB);
    await expect(bob.readResource({ uri })).rejects.toThrow("not given to this caller");
    for (const changed of [
      uri.replace("///1", "///9"),
      uri.replace(/[^/]+$/, "b.pdf"),
      "download:///",
    ])
      await expect(alice.readResource({ uri: changed })).rejects.toThrow(
        "not given to this caller",
      );
  },
);

test("a link expires, and does not serve another file of the same name", async () => {
  const { alice, uri, saved } = await download();
  writeFileSync(saved.path!, "someone else's");
  await expect(alice.readResource({ uri })).rejects.toThrow("deleted or changed");
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.parse(saved.expiresAt!));
  onTestFinished(() => clock.mockRestore());
  await expect(alice.readResource({ uri })).rejects.toThrow("has expired");
});

test("the whole of a cut result is linked, masked", async () => {
  const rows = Array.from({ length: 2000 }, (_, id) => ({ id, idCard: ID_NUMBER }));
  const respond = raw("application/json", JSON.stringify(rows));
  const { alice, uri } = await download(respond, undefined, { everywhere: ["idCard"] });
  const [whole] = (await alice.readResource({ uri })).contents as { text: string }[];
  expect(JSON.parse(whole!.text)).toEqual(rows.map(({ id }) => ({ id, idCard: "[redacted]" })));
});

test("over stdio there is only the path", async () => {
  const { call } = await start({
    entries,
    respond: pdf,
    env: { MCP_FILES_DIR: temporaryFolder() },
  });
  expect(JSON.stringify(await call("download"))).not.toContain("download:");
});
