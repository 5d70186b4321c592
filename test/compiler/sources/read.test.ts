import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readSource } from "../../../src/commands/project/frameworks.js";
import { at, folderWith, refusal, serve, specPosting } from "../openapi/support.js";

describe("a file", () => {
  it("is read whatever its extension says", async () => {
    const cwd = folderWith({ "a.json": "openapi: 3.0\r\ninfo: { version: 1.10 }\r\n" });
    expect(await readSource("a.json", { cwd })).toMatchObject({
      kind: "file",
      files: [join(cwd, "a.json")],
      document: { openapi: "3.1.0", info: { version: "1.10" }, paths: {} },
    });
  });

  it("is refused when it is missing or too large", async () => {
    const cwd = folderWith({ "big.json": "" });
    truncateSync(join(cwd, "big.json"), 256 * 1024 * 1024 + 1);
    expect(await refusal(() => readSource("big.json", { cwd }))).toMatchObject({
      code: "too-large",
    });
    expect(await refusal(() => readSource("gone.json", { cwd }))).toMatchObject({
      code: "source-not-found",
      location: { file: "gone.json" },
    });
  });
});

describe("a URL", () => {
  it("is fetched once when it is a spec", async () => {
    const { origin, requests } = await serve({ "/spec": '{"swagger": "2.0", "host": "a.test"}' });
    const source = await readSource(`${origin}/spec`, { cwd: "." });
    expect(source).toMatchObject({ kind: "url", url: `${origin}/spec`, files: [] });
    expect(at(source, "servers")).toEqual([{ url: "http://a.test" }]);
    expect(requests).toHaveLength(1);
  });

  it("is searched when it is a service", async () => {
    const { origin } = await serve({ "/v3/api-docs": specPosting({}) });
    const source = await readSource(origin, { cwd: "." });
    expect(source.kind).toBe("service");
    expect(Object.keys(source.document.paths)).toEqual(["/a"]);
  });

  it("is not searched when it is a broken spec", async () => {
    const { origin } = await serve({
      "/a.json": '{\n"openapi": "3.0.0"\n"a": 1}',
      "/v3/api-docs": specPosting({}),
    });
    const error = await refusal(() => readSource(`${origin}/a.json`, { cwd: "." }));
    expect(error).toMatchObject({ code: "invalid-json", location: { line: 3 } });
  });

  it("is called a login page when it is one", async () => {
    const { origin } = await serve({ "/spec": "<html><h1>登录</h1></html>" });
    expect((await refusal(() => readSource(`${origin}/spec`, { cwd: "." }))).message).toContain(
      "login page",
    );
  });
});

it("reads a folder as Spring source", async () => {
  const cwd = folderWith({
    "src/main/java/ClaimController.java": `import org.springframework.web.bind.annotation.*;
@RestController
class ClaimController {
  @GetMapping("/claims/{id}")
  String find(@PathVariable long id) { return ""; }
}`,
  });
  const source = await readSource(".", { cwd });
  expect(source).toMatchObject({ kind: "java", dialectEvidence: { spring: expect.any(String) } });
  expect(at(source, "paths", "/claims/{id}", "get", "parameters")).toMatchObject([
    { name: "id", in: "path" },
  ]);
  expect(source.locate("/paths/~1claims~1{id}/get").file).toContain("ClaimController.java");
});
