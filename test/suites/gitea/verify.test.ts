import { afterAll, beforeAll, expect, it } from "vitest";
import { verify } from "../../commands/verify/project.js";
import { mcpkiln, succeed, workspace } from "../../support/project.js";
import { seedGitea } from "./seed.js";
import { type Gitea, startGitea } from "./service.js";

const SET = ["--set", "owner=admin", "--set", "repo=claims"];

const space = workspace();
let gitea: Gitea;
let project: string;
let first: Awaited<ReturnType<typeof verify>>;
const run = (...flags: string[]) =>
  verify(project, [...SET, ...flags], { API_AUTH_AUTHORIZATION_HEADER_TOKEN: gitea.token });
const kinds = (findings: typeof first.findings) =>
  [...new Set(findings.map(({ code, tool, field }) => `${code} ${field ?? tool}`))].sort();

beforeAll(async () => {
  gitea = await startGitea();
  [project] = await Promise.all([
    space.create("gitea", ["--from", `${gitea.url}/swagger.v1.json`]),
    seedGitea(gitea),
  ]);
  first = await run("--fix");
});

afterAll(async () => {
  await gitea?.stop();
  space.remove();
});

it("passes 70% of the reads, given only an owner and a repository", () => {
  const reads = first.tools.filter(({ status }) => status !== "skipped");
  expect(reads.length).toBeGreaterThan(230);
  expect(reads.filter(({ status }) => status === "passed").length / reads.length).toBeGreaterThan(
    0.7,
  );
});

it("mends what Gitea does otherwise than its spec says, and reports no real value", () => {
  expect(kinds(first.findings.filter(({ fixed }) => fixed))).toEqual([
    "private-field content",
    "private-field email",
    "reply-drift get_user_settings",
    "reply-drift state",
    "reply-drift topic_search",
  ]);
  expect(first.stdout + first.stderr).not.toMatch(
    RegExp(`${gitea.token}|wang|example\\.com|insurer`),
  );
});

it("has fixes that fit the spec as it is published, and then finds only what the service must mend", async () => {
  expect((await succeed(mcpkiln(["generate", project]))).stderr).not.toContain("overlay");
  expect(kinds((await run()).findings)).toEqual([
    "credentials user_get_tokens",
    "paging issue_get_comments_and_timeline",
  ]);
});
