import { generateKeyPairSync } from "node:crypto";
import { type Gitea, startGitea } from "../../test/suites/gitea/service.js";

const REPO = "/repos/admin/app";
const CONFIG = "db:\n  url: postgres://app:made-up-pw-1@db.example.test/app\n  pool: 10\n";
const TALK = "Reset password: click the link. The token expired, and the API key page gives a 500.";

/** Fills a Gitea with what a small team would have: code, issues, a release, hooks, keys and variables. */
async function seed({ api }: Gitea): Promise<Record<string, string>> {
  const post = (path: string, body: object) => api<{ commit: { sha: string } }>("POST", path, body);
  await post("/admin/users", {
    username: "ines",
    email: "ines@example.com",
    password: "made-up-pw-2",
  });
  await post("/orgs", { username: "team" });
  await post("/user/repos", { name: "app", auto_init: true, license: "MIT", gitignores: "Node" });
  const file = {
    content: Buffer.from(CONFIG).toString("base64"),
    message: "Rotate the secret key",
  };
  const { commit } = await post(`${REPO}/contents/config.yaml`, { ...file, new_branch: "fix" });
  await post(`${REPO}/pulls`, { head: "fix", base: "main", title: "Rotate the token", body: TALK });
  await post(`${REPO}/labels`, {
    name: "password",
    color: "#aa0000",
    description: "Sign-in trouble",
  });
  await post(`${REPO}/milestones`, { title: "Token rotation" });
  for (const body of [
    TALK,
    "Order 622202100112345678 failed.",
    "It works with password=made-up-pw-3",
  ])
    await post(`${REPO}/issues`, { title: "Cannot change my password", body, labels: [1] });
  await post(`${REPO}/issues/2/comments`, { body: "Use `const token = getToken();` here." });
  await post(`${REPO}/releases`, { tag_name: "v1", name: "Password policy", body: TALK });
  await post(`${REPO}/wiki/new`, { title: "Setup", content_base64: file.content });
  const config = { url: "http://127.0.0.1:9/hook", content_type: "json", secret: "made-up-hook-4" };
  for (const owner of [REPO, "/orgs/team", "/user", "/admin"]) {
    const hook = {
      type: "gitea",
      active: false,
      authorization_header: "Bearer made-up-hook-5",
      config,
    };
    await post(`${owner}/hooks`, hook);
  }
  await post(`${REPO}/actions/variables/REGION`, { value: "eu-west-1" });
  await post(`${REPO}/actions/variables/DEPLOY_TOKEN`, { value: "made-up-deploy-6" });
  await api("PUT", `${REPO}/actions/secrets/NPM_TOKEN`, { data: "made-up-npm-7" });
  await post("/user/applications/oauth2", { name: "ci", redirect_uris: ["http://127.0.0.1:9/"] });
  const raw = generateKeyPairSync("ed25519").publicKey.export({ format: "der", type: "spki" });
  const blob = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), raw.subarray(-32)]);
  await post(`${REPO}/keys`, { title: "deploy", key: `ssh-ed25519 ${blob.toString("base64")}` });
  const names = { owner: "admin", repo: "app", org: "team", username: "admin", branch: "fix" };
  const places = { filepath: "config.yaml", pageName: "Setup", tag: "v1", diffType: "diff" };
  return { ...names, ...places, sha: commit.sha, ref: "fix", variablename: "DEPLOY_TOKEN" };
}

/** The reply of every read in Gitea's own spec that succeeds, on a Gitea that is started for this. */
export async function giteaReplies(): Promise<unknown[]> {
  const gitea = await startGitea();
  try {
    const values = await seed(gitea);
    const get = (path: string) =>
      fetch(gitea.url + path, {
        headers: { authorization: `token ${gitea.token}` },
        redirect: "manual",
      });
    const { paths } = (await (await get("/swagger.v1.json")).json()) as { paths: object };
    const replies: unknown[] = [];
    for (const [path, item] of Object.entries(paths)) {
      if (!item.get) continue;
      const reply = await get(
        `/api/v1${path.replace(/\{(.+?)\}/g, (_, name) => values[name] ?? "1")}`,
      );
      const [type, text] = [reply.headers.get("content-type") ?? "", await reply.text()];
      if (reply.status === 200 && /json|text/.test(type))
        replies.push(type.includes("json") ? JSON.parse(text) : text);
    }
    return replies;
  } finally {
    await gitea.stop();
  }
}
