import type { Gitea } from "./service.js";

const REPO = "/repos/admin/claims";
const file = (text: string, more = {}) => ({ content: btoa(text), ...more });

/** A little of most things that Gitea keeps, in the repository `admin/claims` and around it. */
export async function seedGitea({ api }: Gitea): Promise<void> {
  const post = (path: string, body?: object) => api<{ id: number }>("POST", path, body);
  for (const name of ["claims", "policies", "rates"])
    await post("/user/repos", { name, auto_init: true, default_branch: "main" });
  for (const username of ["li", "wang"]) {
    const password = crypto.randomUUID();
    await post("/admin/users", { username, email: `${username}@example.com`, password });
    await api("PUT", `${REPO}/collaborators/${username}`, { permission: "write" });
    await api("PUT", `/user/following/${username}`);
  }
  await api("PUT", "/user/starred/admin/claims");

  await post("/orgs", { username: "insurer" });
  await post("/orgs/insurer/repos", { name: "handbook", auto_init: true });
  await post("/orgs/insurer/labels", { name: "legal", color: "#0000ee" });

  const labels = [];
  for (const name of ["stale", "triage", "paid"])
    labels.push((await post(`${REPO}/labels`, { name, color: "#ee0701" })).id);
  const milestone = (await post(`${REPO}/milestones`, { title: "Spring" })).id;
  await post(`${REPO}/milestones`, { title: "Autumn" });
  for (let index = 0; index < 6; index++) {
    await post(`${REPO}/issues`, {
      title: `Claim ${index + 1} is paid twice`,
      assignees: [index % 2 ? "li" : "wang"],
      labels: [labels[index % 3]],
      milestone,
      closed: index === 2,
    });
    for (const body of ["Seen", "Checked", "Agreed"])
      await post(`${REPO}/issues/${index + 1}/comments`, { body });
  }
  await post(`${REPO}/issues/1/times`, { time: 60 });

  await post(`${REPO}/contents/rules.md`, file("Claims are paid once.\n"));
  await post(`${REPO}/contents/limits.md`, file("Up to 100.\n", { new_branch: "limits" }));
  await post(`${REPO}/pulls`, { title: "Add limits", head: "limits", base: "main" });
  await post(`${REPO}/pulls/7/reviews`, { body: "Fine", event: "COMMENT" });
  await post(`${REPO}/tags`, { tag_name: "v1", message: "The first", target: "main" });
  await post(`${REPO}/releases`, { tag_name: "v1", name: "First" });
  await post(`${REPO}/branch_protections`, { rule_name: "release" });
  await post(`${REPO}/wiki/new`, { title: "Home", content_base64: btoa("Welcome") });
  await post(`${REPO}/actions/variables/REGION`, { value: "north" });
  await post("/user/applications/oauth2", { name: "desk", redirect_uris: ["http://127.0.0.1/"] });
}
