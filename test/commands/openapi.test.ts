import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { type OpenApiOptions, run } from "../../src/commands/openapi/run.js";
import { folderWith, serve } from "../compiler/openapi/support.js";

afterEach(() => vi.restoreAllMocks());

function spec(operationId: string): string {
  const responses = {
    202: { description: "", content: { "*/*": { schema: { type: "object" } } } },
  };
  return JSON.stringify({
    openapi: "3.0.1",
    paths: { "/a/{id}": { get: { operationId, responses } } },
  });
}

async function openapi(source: string, options: OpenApiOptions = {}) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    vi.spyOn(process[name], "write").mockImplementation((text, done?: unknown) => {
      output[name] += String(text);
      if (typeof done === "function") done();
      return true;
    });
  }
  return { status: await run(source, options), ...output };
}

it("prints the document alone on stdout, and warnings on stderr", async () => {
  const { origin, requests } = await serve({ "/spec": spec("find") });
  const { status, stdout, stderr } = await openapi(`${origin}/spec`, {
    headers: { "x-key": "s3cret" },
  });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ openapi: "3.1.0" });
  expect(stdout).toContain("*/*");
  expect(stderr).toContain("{id} is not declared");
  expect(requests[0]?.headers["x-key"]).toBe("s3cret");
  expect(stdout + stderr).not.toContain("s3cret");
});

it("applies Spring's repairs on evidence, and writes to --out", async () => {
  const folder = folderWith({ "spec.json": spec("findUsingGET") });
  const out = join(folder, "new", "openapi.json");
  expect(await openapi(join(folder, "spec.json"), { out })).toMatchObject({
    status: 0,
    stdout: "",
  });
  expect(readFileSync(out, "utf8")).toContain("application/json");
});
