import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, it } from "vitest";
import { generateProject, lintProject } from "../../../src/index.js";
import { change, errorsOf, put, read, stamps } from "../../compiler/write/support.js";
import { shop, specOf } from "./support.js";

const gbk = (text: string): Buffer => iconv.encode(text, "gbk");
const SPEC = specOf({ "GET /pets": {} }).replace('"tags"', '"summary":"查询保单","tags"');
const manifestOf = (source: string): string =>
  `# 理赔服务\nname: shop\napi:\n  source: ${source}\ntools: { pets: GET /pets }\n`;

/** An earlier release recorded no `settings` in the lock. */
function makeOlder(root: string): void {
  change(root, "mcpkiln.lock", (text) =>
    JSON.stringify({ ...JSON.parse(text), settings: undefined }),
  );
}

it("converts an older project's own files once, after a backup that git and Docker ignore", async () => {
  const root = await shop(manifestOf("../spec.json"), SPEC);
  const files = {
    "mcp.yaml": `${manifestOf("spec.json")}resources: { rules: { file: rules.md } }\n`,
    "spec.json": SPEC,
    "rules.md": "理赔规则",
    ".env": "API_AUTH=喆淼:secret\n",
  };
  for (const [path, text] of Object.entries(files)) put(root, path, gbk(text));
  put(root, ".dockerignore", ".env");
  expect(await errorsOf(generateProject(root))).toMatchObject([{ code: "unknown-encoding" }]);

  makeOlder(root);
  const before = stamps(root);
  expect(await generateProject(root, { check: true })).toMatchObject({
    ok: false,
    status: "stale",
  });
  const dry = await generateProject(root, { dryRun: true, failOn: "risky" });
  expect(dry.diagnostics.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["charset-migration", "partial-baseline"]),
  );
  expect(JSON.stringify(dry)).not.toContain("secret");
  await expect(lintProject(root)).resolves.toHaveProperty("findings");
  expect(stamps(root)).toEqual(before);

  const { backup } = await generateProject(root);
  for (const [path, text] of Object.entries(files)) {
    expect(read(root, path)).toBe(text);
    expect(readFileSync(join(root, backup!, path))).toEqual(gbk(text));
  }
  expect(read(root, ".dockerignore")).toBe(".env\n.mcpkiln\n");
  execFileSync("git", ["init", "-q"], { cwd: root });
  expect(String(execFileSync("git", ["status", "--short", "-uall"], { cwd: root }))).not.toContain(
    "backups",
  );
  expect(await generateProject(root)).toMatchObject({ status: "unchanged" });
});

it("labels a source outside the project, and leaves it as it is", async () => {
  const root = await shop(gbk("name: shop\napi: { source: ../spec.json }\n"), SPEC);
  put(root, "mcp.yaml", gbk(manifestOf("../spec.json")));
  put(root, "../spec.json", gbk(SPEC));
  makeOlder(root);
  const { backup } = await generateProject(root);
  expect(read(root, "mcp.yaml")).toMatch(/^# 理赔服务[^]*sourceCharset: gb18030/);
  expect(readFileSync(join(root, backup!, "mcp.yaml"))).toEqual(gbk(manifestOf("../spec.json")));
  expect(readFileSync(join(root, "../spec.json"))).toEqual(gbk(SPEC));
  expect(read(root, "src/generated/listings/pets.json")).toContain("查询保单");
  expect(await generateProject(root, { check: true })).toMatchObject({ ok: true });
});

it("converts no UTF-8 file that has one bad byte", async () => {
  const root = await shop(manifestOf("../spec.json"), SPEC);
  makeOlder(root);
  put(
    root,
    "mcp.yaml",
    Buffer.concat([Buffer.from(`${manifestOf("../spec.json")}# `), Buffer.of(0xe9)]),
  );
  expect(await errorsOf(generateProject(root))).toMatchObject([{ code: "unknown-encoding" }]);
});
