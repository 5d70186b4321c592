import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { formatReport } from "../../../src/compiler/write/report.js";
import { addCapability, generateProject } from "../../../src/index.js";
import { change, errorsOf, put, read, scratch } from "../../compiler/write/support.js";
import { shop } from "./support.js";

const API = "service/src/main/java/app/Api.java";
const SOURCE = `package app;
  @RestController class Api {
    @PreAuthorize("hasRole('AUDIT')") @GetMapping("/claims") String list() { return ""; }
    @PostMapping("/insured") void add(@RequestBody Form form) {}
  }
  class Form { /** {@link Relation} */ public Integer relation; /* more */ }
  enum Relation { SELF(1, "本人"), SPOUSE(2, "配偶");
    final int value; final String desc; Relation(int value, String desc) { this.value = value; this.desc = desc; } }`;

it("stops on risky changes of the source, shows them all, and finds them again after a commit", async () => {
  const root = scratch();
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], {
      cwd: root,
    });
  put(root, API, SOURCE);
  put(
    root,
    "mcp.yaml",
    "name: a\napi: { source: service }\ntools: { list: GET /claims, add: POST /insured }\n",
  );
  await generateProject(root);
  for (const args of [
    ["init", "-q"],
    ["add", "mcpkiln.lock"],
    ["commit", "-qm", "First"],
  ])
    git(...args);

  const fields = Array.from({ length: 16 }, (_, index) => `public String f${index};`).join("");
  change(root, API, (text) =>
    text
      .replace(/@PreAuthorize\S+/, "")
      .replace("SELF(1", "SELF(2")
      .replace("SPOUSE(2", "SPOUSE(1")
      .replace("/* more */", fields),
  );
  const stopped = await generateProject(root, { failOn: "risky" });
  expect(stopped).toMatchObject({ ok: false, status: "stale", breaking: false, risky: true });
  expect(stopped.diagnostics.at(-1)?.code).toBe("risky-change");
  const report = formatReport(stopped);
  expect(report).toMatch(/risky +permission changed from hasRole\('AUDIT'\) to none/);
  expect(report).toContain("1 now means 配偶, not 本人");
  expect(report.match(/risky +argument f\d+ is new/g)).toHaveLength(16);

  expect(await generateProject(root, { failOn: "breaking" })).toMatchObject({ status: "written" });
  const inCi = { check: true, failOn: "risky" } as const;
  expect(await generateProject(root, inCi)).toMatchObject({ ok: true, risky: false });
  expect(await generateProject(root, { ...inCi, since: "HEAD" })).toMatchObject({
    ok: false,
    changes: stopped.changes,
  });
  expect(await errorsOf(generateProject(root, { ...inCi, since: "other" }))).toMatchObject([
    { code: "no-baseline" },
  ]);
});

it.each(["skip:\n  - GET /orders # not yet\n  - /pets/**\n", "skip: [listOrders, /pets/**]\n"])(
  "takes an added operation out of %j",
  async (skip) => {
    const root = await shop(`name: shop\napi: { source: ../spec.json }\n${skip}`);
    await addCapability(root, { kind: "tool", name: "orders", operation: "GET /orders" });
    expect(read(root, "mcp.yaml")).toMatch(/skip:(\n {2}- | \[)\/pets\/\*\*/);
  },
);
