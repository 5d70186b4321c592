import { afterAll, beforeAll, expect, test } from "vitest";
import type { VerifyResult } from "../../../src/commands/verify/result.js";
import { mcpkiln, workspace } from "../../support/project.js";
import { type Gitea, startGitea } from "./service.js";
import { seedGitea } from "./seed.js";

const REPO = "/repos/admin/claims";
const LISTS = [
  ...[
    "labels",
    "milestones",
    "issues?state=all",
    "issues/comments",
    "branches",
    "tags",
    "releases",
    "collaborators",
    "branch_protections",
    "tag_protections",
    "hooks",
    "keys",
    "commits",
    "wiki/pages",
  ].map((path) => `${REPO}/${path}`),
  "/orgs",
  "/orgs/insurer/labels",
  "/orgs/insurer/teams",
  "/admin/users",
  "/user/repos",
  "/user/applications/oauth2",
];

const space = workspace();
let gitea: Gitea;

beforeAll(async () => {
  gitea = await startGitea();
  await seedGitea(gitea);
});
afterAll(async () => {
  await gitea?.stop();
  space.remove();
});

/** What Gitea has stored, less what it notes by itself about any activity. */
async function stored(): Promise<unknown> {
  const lists = await Promise.all(LISTS.map((path) => gitea.api("GET", path)));
  const isNoted = (key: string) =>
    /^(?:updated_at|last_login|size|units|language|licenses)$/.test(key);
  return JSON.parse(JSON.stringify(lists, (key, value) => (isNoted(key) ? undefined : value)));
}

const namesWith = (tools: VerifyResult["tools"], wanted: string): string[] =>
  tools.flatMap(({ name, status }) => (status === wanted ? name : [])).sort();

test("every write that can be tried on Gitea leaves it as it was, and --fix mends a lossy one", async () => {
  const project = await space.create("gitea", ["--from", `${gitea.url}/swagger.v1.json`]);
  const before = await stored();
  const flags = ["--set", "owner=admin", "--set", "repo=claims", "--set", "org=insurer"];
  const env = {
    API_BASE_URL: `${gitea.url}/api/v1`,
    API_HEADERS: JSON.stringify({ authorization: `token ${gitea.token}` }),
  };
  const verify = async (...more: string[]): Promise<VerifyResult> => {
    const all = ["verify", project, "--json", "--include", "GET /version", ...flags, ...more];
    const { stdout, stderr } = await mcpkiln(all, { env });
    expect(stdout, stdout + stderr).toContain('"findings"');
    return JSON.parse(stdout) as VerifyResult;
  };
  const { tools, findings } = await verify("--writes", "/**");

  expect(await stored()).toEqual(before);
  // These two PATCHes do clear what they are not given.
  const lossy = ["issue_edit_milestone", "org_edit"];
  const faults = findings.filter(({ code }) => /lossy|left|existing/.test(code));
  expect(faults.map(({ tool }) => tool!).sort()).toEqual(lossy);
  expect(namesWith(tools, "failed")).toEqual(lossy);
  expect(namesWith(tools, "passed").length).toBeGreaterThanOrEqual(15);

  await verify("--fix", "--writes", "org_edit");
  expect(namesWith((await verify("--writes", "org_edit")).tools, "passed")).toContain("org_edit");
  expect(await stored()).toEqual(before);
});
