import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createDesk, ID_NUMBER, ROWS } from "../../support/desk.js";
import { installTools } from "../../support/install.js";
import { build, mcpkiln, REPO, run, succeed, workspace } from "../../support/project.js";
import { HOSTS, type Step } from "./hosts.js";

const space = workspace();
let project: string;
let bin: string;

beforeAll(async () => {
  bin = join(await installTools(join(import.meta.dirname, "tools")), ".bin");
  project = await createDesk(space);
  await succeed(build(project));
});
afterAll(() => space.remove());

async function session(host: string, mode: string, steps: Step[]) {
  const node = [process.execPath, "--import", "tsx", join(import.meta.dirname, "session.ts")];
  const isolated = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const given = [host, project, bin, JSON.stringify(steps), mode];
  const { stdout, stderr } = await succeed(
    run("unshare", [...isolated, ...node, ...given], { cwd: REPO }),
  );
  const seen = JSON.parse(stdout) as {
    results: string[];
    listed: string;
    pages: { url: string; text: string }[];
    requests: string[];
  };
  expect(seen.results, stderr).toHaveLength(steps.length);
  return seen;
}

const DELETE = { tool: "delete_claim", args: { id: "C1" } };

describe.each(Object.keys(HOSTS))("%s", (host) => {
  const connect = (...flags: string[]) =>
    succeed(mcpkiln(["connect", host, "--write", ...flags], { cwd: project }));
  let seen: Awaited<ReturnType<typeof session>>;

  beforeAll(async () => {
    await connect();
    seen = await session(host, "list", [
      { tool: "get_claim", args: { id: "C1" } },
      { tool: "get_claim", args: { id: "missing" } },
      { tool: "list_claims", args: {} },
      {
        tool: "call_read_tool",
        args: { name: "list_claims", filter: '"rows: \\(.result | length)"' },
      },
      { ...DELETE, decision: "Deny" },
    ]);
  });

  it("gives the model a masked read", () => {
    expect(seen.results[0]).toContain("门诊");
    expect(seen.results.join()).not.toContain(ID_NUMBER);
  });

  it("gives it a failure with the service's message", () => {
    expect(seen.results[1]).toMatch(/NOT_FOUND[^]*理赔不存在|理赔不存在[^]*NOT_FOUND/);
  });

  it("gives it the first rows of a large result with no gap, and says that it is cut", () => {
    const rows = [...new Set(seen.results[2].match(/row-\d+/g))];
    expect(rows.length).toBeGreaterThan(10);
    expect(rows).toEqual(rows.map((_, index) => `row-${index}`));
    expect(seen.results[2]).toContain("_truncated");
  });

  it("gives it a filter's answer over all the rows", () => {
    expect(seen.results[3]).toContain(`rows: ${ROWS}`);
  });

  it("makes no destructive call that nobody confirmed", () => {
    expect(seen.results[4]).toMatch("DECLINED");
    expect(seen.requests.join()).not.toContain("DELETE");
  });

  // Codex can ask by itself.
  if (host !== "codex") {
    it("deletes once the user has allowed it on a page, whose address the model never sees", async () => {
      const allowed = { ...DELETE, decision: "Allow" } as const;
      const { results, pages, requests } = await session(host, "list", [allowed]);
      expect(pages[0].text).toMatch(/desk[^]*delete_claim[^]*C1/);
      expect(pages[0].text).not.toContain(ID_NUMBER);
      expect(requests.filter((each) => each.startsWith("DELETE"))).toHaveLength(1);
      expect(results[0]).not.toContain("CONFIRMATION_REQUIRED");
      expect(results[0]).not.toContain(new URL(pages[0].url).host);
    });
  }

  it("finds a tool in search mode, and deletes once the host's approval counts", async () => {
    await connect("--host-confirms");
    const { results, listed, requests } = await session(host, "search", [
      { tool: "search_tools", args: { query: "delete a claim" } },
      { tool: "call_write_tool", args: { name: DELETE.tool, arguments: DELETE.args } },
    ]);
    expect(listed).not.toContain("delete_claim");
    expect(results[0]).toContain("delete_claim");
    expect(requests).toEqual(["DELETE /claims/C1 Bearer desk-token"]);
  });
});
