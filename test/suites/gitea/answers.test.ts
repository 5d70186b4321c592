import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parseDocument } from "yaml";
import { estimateTokens } from "../../../src/conventions/builtins.js";
import { type Connection, connect } from "../../support/clients.js";
import { build, mcpkiln, succeed, typecheck, workspace } from "../../support/project.js";
import { type Gitea, startGitea } from "./service.js";

const MAX_TOKENS = 300;
const REPO = { owner: "admin", repo: "claims" };
const PATH = "/repos/admin/claims";
const ASSIGNEES = ["li", "wang", "zhao", "li", "wang", "li"];
const ISSUES = 120;
const NEEDLE = "The platypus rule applies to 门诊 claims.";
const LINES = Array.from({ length: 2000 }, (_, index) =>
  index === 1876 ? NEEDLE : `Line ${index + 1} is about an ordinary claim rule.`.padEnd(42),
);

const space = workspace();
let gitea: Gitea;
let project: string;
let server: Connection;
let names: Map<string, string>;

async function seed({ api }: Gitea): Promise<void> {
  await api("POST", "/user/repos", { name: "claims", auto_init: true, default_branch: "main" });
  for (const username of new Set(ASSIGNEES)) {
    await api("POST", "/admin/users", {
      username,
      email: `${username}@example.com`,
      password: crypto.randomUUID(),
    });
    await api("PUT", `${PATH}/collaborators/${username}`, { permission: "write" });
  }
  const label = (name: string) =>
    api<{ id: number }>("POST", `${PATH}/labels`, { name, color: "#ee0701" });
  const stale = await label("stale");
  await label("triage");
  for (let index = 0; index < ISSUES; index++) {
    await api("POST", `${PATH}/issues`, {
      title: `Claim ${index + 1} is paid twice`,
      assignees: [ASSIGNEES[index % ASSIGNEES.length]],
      labels: index % 6 === 0 ? [stale.id] : [],
    });
  }
  for (let count = 1; count <= 45; count++)
    await api("POST", `${PATH}/issues/1/comments`, { body: `Comment ${count}` });
  await api("POST", `${PATH}/contents/rules.md`, {
    content: Buffer.from(LINES.join("\n")).toString("base64"),
  });
}

async function start(): Promise<Connection> {
  await succeed(build(project));
  return connect(project, {
    API_BASE_URL: `${gitea.url}/api/v1`,
    API_HEADERS: JSON.stringify({ authorization: `token ${gitea.token}` }),
  });
}

beforeAll(async () => {
  gitea = await startGitea();
  [project] = await Promise.all([
    space.create("gitea", ["--from", `${gitea.url}/swagger.v1.json`]),
    seed(gitea),
  ]);
  const { tools } = parseDocument(readFileSync(join(project, "mcp.yaml"), "utf8")).toJS() as {
    tools: Record<string, string | { operation: string }>;
  };
  names = new Map(
    Object.entries(tools).map(([name, entry]) => [
      typeof entry === "string" ? entry : entry.operation,
      name,
    ]),
  );
  server = await start();
});

afterAll(async () => {
  await server?.client.close();
  await gitea?.stop();
  space.remove();
});

const toolOf = (method: string, path: string) =>
  names.get(`${method} /repos/{owner}/{repo}${path}`);

/** One call, which must succeed with a short result. */
async function answer(
  name: string,
  args: Record<string, unknown>,
  { client } = server,
): Promise<unknown> {
  const result = await client.callTool({ name, arguments: args });
  const text = JSON.stringify(result.content);
  expect(result.isError, text).toBeFalsy();
  expect(estimateTokens(text), text).toBeLessThan(MAX_TOKENS);
  return result.structuredContent;
}

it("counts issues by assignee, over all pages", async () => {
  const counts = await answer("call_read_tool", {
    name: toolOf("GET", "/issues"),
    arguments: REPO,
    allPages: true,
    filter: ".result | group_by(.assignee.login) | map({(.[0].assignee.login): length}) | add",
  });
  expect(counts).toEqual({ li: 60, wang: 40, zhao: 20 });
});

it("says that one page is not all, and says nothing of a list that is whole", async () => {
  const notesOf = async (path: string, args: object, allPages = false) =>
    (await answer("call_read_tool", {
      name: toolOf("GET", path),
      arguments: { ...REPO, ...args },
      allPages,
      filter: ".result | {count: length}",
    })) as Record<string, unknown>;
  expect(await notesOf("/issues", {})).toMatchObject({
    count: 30,
    _paging: { total: ISSUES, nextArguments: { page: 2 } },
  });
  for (const [path, args, count] of [
    ["/issues", { labels: "stale", state: "open" }, 20],
    ["/issues", { state: "closed" }, 0],
    ["/issues/{index}/comments", { index: 1 }, 45],
    ["/labels", {}, 2],
    ["/collaborators", {}, 3],
    ["/branches", {}, 1],
  ] as const) {
    const { _headers, ...single } = await notesOf(path, args);
    expect([single, await notesOf(path, args, true)], path).toEqual([{ count }, { count }]);
  }
});

it.each([
  ["/raw/{filepath}", ".text"],
  ["/contents/{filepath}", ".content"],
])("finds a line near the end of an 86 kB file, from %s", async (path, field) => {
  expect(Math.round(Buffer.byteLength(LINES.join("\n")) / 1000)).toBe(86);
  const line = await answer("call_read_tool", {
    name: toolOf("GET", path),
    arguments: { ...REPO, filepath: "rules.md" },
    filter: `${field} | split("\\n") | to_entries[] | select(.value | test("platypus")) | {line: (.key + 1), text: .value}`,
  });
  expect(line).toEqual({ line: 1877, text: NEEDLE });
});

it("gives the last of 45 comments", async () => {
  const last = await answer("call_read_tool", {
    name: toolOf("GET", "/issues/{index}/comments"),
    arguments: { ...REPO, index: 1 },
    allPages: true,
    filter: ".result | {count: length, body: last.body}",
  });
  expect(last).toMatchObject({ count: 45, body: "Comment 45" });
});

it("edits a file on a branch, with no base64 from the caller", async () => {
  const file = { ...REPO, filepath: "README.md" };
  const { sha } = (await answer("call_read_tool", {
    name: toolOf("GET", "/contents/{filepath}"),
    arguments: file,
    select: ["sha"],
  })) as { sha: string };
  const content = "# 理赔\n\nClaims are paid once.\n";
  await answer("call_write_tool", {
    name: toolOf("PUT", "/contents/{filepath}"),
    arguments: { ...file, sha, content, new_branch: "fix/readme", message: "Say it" },
    select: ["commit.sha"],
  });
  const stored = async (ref: string) =>
    Buffer.from(
      (await gitea.api<{ content: string }>("GET", `${PATH}/contents/README.md?ref=${ref}`))
        .content,
      "base64",
    ).toString();
  expect(await stored("fix/readme")).toBe(content);
  expect(await stored("main")).not.toBe(content);
});

it("labels 20 issues in one default call", async () => {
  await gitea.api("POST", `${PATH}/labels`, { name: "audited", color: "#0e8a16" });
  const numbers = Array.from({ length: 20 }, (_, index) => index * 6 + 2);
  const labelled = await answer("call_write_tool", {
    name: toolOf("POST", "/issues/{index}/labels"),
    arguments: { ...REPO, labels: ["audited"] },
    each: numbers.map((index) => ({ index })),
    select: ["name"],
  });
  expect(labelled).toEqual({ results: numbers.map(() => ({ result: [{ name: "audited" }] })) });
  const stored = await gitea.api<{ number: number }[]>("GET", `${PATH}/issues?labels=audited`);
  expect(stored.map(({ number }) => number).sort((a, b) => a - b)).toEqual(numbers);
});

it("relabels 20 issues in one script, once the manifest asks for code mode", async () => {
  const file = join(project, "mcp.yaml");
  const manifest = parseDocument(readFileSync(file, "utf8"));
  manifest.addIn(["builtins"], "run_write_code");
  writeFileSync(file, String(manifest));
  await server.client.close();
  await succeed(mcpkiln(["generate", project]));
  await succeed(typecheck(project));
  server = await start();

  const code = `
    const repo = ${JSON.stringify(REPO)};
    const { result: issues } = await tools.${toolOf("GET", "/issues")}({ ...repo, labels: "stale" }, { allPages: true });
    for (const { number: index } of issues)
      await tools.${toolOf("PUT", "/issues/{index}/labels")}({ ...repo, index, labels: ["triage"] });
    return { relabelled: issues.length };`;
  expect(await answer("run_write_code", { code })).toEqual({ relabelled: 20 });
  const labelled = (label: string) => gitea.api<unknown[]>("GET", `${PATH}/issues?labels=${label}`);
  expect([(await labelled("stale")).length, (await labelled("triage")).length]).toEqual([0, 20]);
});
