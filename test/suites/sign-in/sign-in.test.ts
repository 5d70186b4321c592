import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parseDocument } from "yaml";
import { launchBrowser } from "../../support/browser.js";
import { connect } from "../../support/clients.js";
import { freePort } from "../../support/free-port.js";
import { installTools } from "../../support/install.js";
import { build, mcpkiln, runTests, succeed, typecheck, workspace } from "../../support/project.js";
import { type Gitea, startGitea } from "../gitea/service.js";
import { TOOLS } from "../shipping/checks.js";
import { type Service, startService } from "../spring/service.js";
import { DEPLOYMENTS } from "./deployments.js";
import { openHost } from "./host.js";

/** Both services' tokens end this soon, so that the server has to renew them. */
const TOKEN_SECONDS = 8;
const PASSWORD = "a-Passw0rd-of-the-tests";
const TOOL = "list_mine";

const space = workspace();
const projects: Record<string, string> = {};
let browser: Browser;
let gitea: Gitea;
let claims: Service;

async function create(name: string, from: string, route: string, settings: object = {}) {
  const project = await space.create(name, ["--from", from, "--per-user", "--include", route]);
  const path = join(project, "mcp.yaml");
  const manifest = parseDocument(readFileSync(path, "utf8"));
  for (const [key, value] of Object.entries(settings)) manifest.setIn(["api", key], value);
  manifest.set("tools", { [TOOL]: route });
  writeFileSync(path, String(manifest));
  await succeed(mcpkiln(["generate"], { cwd: project }));
  await succeed(build(project));
  await succeed(mcpkiln(["pack", "worker", "--out", "worker"], { cwd: project }));
  projects[name] = project;
}

beforeAll(async () => {
  [browser, gitea, claims] = await Promise.all([
    launchBrowser(),
    startGitea(
      `[oauth2]\nACCESS_TOKEN_EXPIRATION_TIME = ${TOKEN_SECONDS}\nINVALIDATE_REFRESH_TOKENS = true`,
    ),
    startService({ flags: [`--claims.token-lifetime=${TOKEN_SECONDS}s`] }),
    installTools(TOOLS),
  ]);
  const spec = `${gitea.url}/swagger.v1.json`;
  await create("key", spec, "GET /user/repos");
  await create("oauth", spec, "GET /user/repos", {
    oauth: { authorizationUrl: "/login/oauth/authorize", tokenUrl: "/login/oauth/access_token" },
  });
  await create("login", claims.url, "GET /policies", {
    auth: { type: "login", path: "/auth/login", token: "data.token" },
  });
});
afterAll(async () => {
  await Promise.all([browser?.close(), gitea?.stop(), claims?.stop()]);
  space.remove();
});

interface User {
  id: string;
  /** Text that only their own data holds. */
  own: string;
  secret: string;
  act: (page: Page) => Promise<void>;
  /** Has the API refuse them for good, where it can. */
  close?: () => Promise<unknown>;
}

const allow = (page: Page) => page.getByRole("button", { name: "Allow" }).click();

async function giteaUser(): Promise<Omit<User, "act">> {
  const id = `user-${randomUUID().slice(0, 8)}`;
  const own = `notes-of-${id}`;
  const account = { username: id, email: `${id}@example.com`, password: PASSWORD };
  await gitea.api("POST", "/admin/users", { ...account, must_change_password: false });
  await gitea.api("POST", `/admin/users/${id}/repos`, { name: own, private: true });
  const reply = await fetch(`${gitea.url}/api/v1/users/${id}/tokens`, {
    method: "POST",
    headers: {
      authorization: `Basic ${btoa(`${id}:${PASSWORD}`)}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ name: "mcp", scopes: ["read:user", "read:repository"] }),
  });
  const close = () => gitea.api("DELETE", `/admin/users/${id}?purge=true`);
  return { id, own, secret: (await reply.json()).sha1, close };
}

type Way = (url: string) => Promise<{ env: Record<string, string>; users: User[] }>;

const WAYS: Record<string, Way> = {
  async key() {
    const users = [await giteaUser(), await giteaUser()].map((user) => ({
      ...user,
      async act(page: Page) {
        await page.getByLabel("API key or token").fill("a-wrong-key");
        await allow(page);
        expect(await page.getByRole("alert").textContent()).toContain("not accepted");
        await page.getByLabel("API key or token").fill(user.secret);
        await allow(page);
      },
    }));
    const shared = { API_AUTH_AUTHORIZATION_HEADER_TOKEN: `token ${gitea.token}` };
    return { env: { API_BASE_URL: `${gitea.url}/api/v1`, ...shared }, users };
  },

  async login() {
    const users = Object.entries({ zhangsan: "PA2024-100001", lisi: "PA2024-100002" }).map(
      ([id, own]) => ({
        id,
        own,
        secret: `demo-${id}`,
        async act(page: Page) {
          await page.getByLabel("User name").fill(id);
          await page.getByLabel("Password").fill(`demo-${id}`);
          await page.keyboard.press("Enter");
        },
      }),
    );
    return { env: { API_BASE_URL: claims.url, API_AUTH: "reviewer:demo-reviewer" }, users };
  },

  async oauth(url) {
    const client = await gitea.api<Record<string, string>>("POST", "/user/applications/oauth2", {
      name: randomUUID(),
      redirect_uris: [`${url}/oauth/callback`],
      confidential_client: true,
    });
    const users = [await giteaUser(), await giteaUser()].map((user) => ({
      ...user,
      secret: client.client_secret,
      async act(page: Page) {
        await allow(page);
        await page.locator("[name=user_name]").fill(user.id);
        await page.locator("[name=password]").fill(PASSWORD);
        await page.keyboard.press("Enter");
        await page.locator("#authorize-app").click();
      },
    }));
    const API_OAUTH_CLIENT = `${client.client_id}:${client.client_secret}`;
    return { env: { API_BASE_URL: `${gitea.url}/api/v1`, API_OAUTH_CLIENT }, users };
  },
};

describe.each(Object.keys(DEPLOYMENTS))("on %s", (deployment) => {
  it.each(Object.keys(WAYS))(
    "two users sign in by %s, refresh, outlast a restart and are signed out",
    async (way) => {
      const port = await freePort();
      const url = `http://127.0.0.1:${port}/mcp`;
      const { env, users } = await WAYS[way](url);
      const settings = { ...env, MCP_SECRET: randomUUID() };
      const start = await DEPLOYMENTS[deployment](
        projects[way],
        settings,
        port,
        join(space.dir, randomUUID()),
      );
      const first = await start();
      const metadata = await fetch(new URL("/.well-known/oauth-authorization-server", url));
      expect(await metadata.json()).toHaveProperty("client_id_metadata_document_supported", true);
      const hosts = [await openHost(browser, url), await openHost(browser, url)];
      for (const [index, host] of hosts.entries()) await host.signIn(TOOL, users[index].act);

      async function expectOwnData(): Promise<void> {
        const results = await Promise.all([...hosts, ...hosts].map((host) => host.call(TOOL)));
        const seen = results.map((result) => users.filter(({ own }) => result.includes(own)));
        expect(seen.map((each) => each.map(({ id }) => id))).toEqual(
          [...users, ...users].map(({ id }) => [id]),
        );
      }
      await expectOwnData();

      for (const { saved, call } of hosts) {
        const earlier = saved.tokens!;
        saved.tokens = { ...earlier, access_token: "expired" };
        await call(TOOL);
        expect(saved.tokens.refresh_token).not.toBe(earlier.refresh_token);
      }
      await first.stop();
      const [second] = await Promise.all([
        start(),
        way !== "key" && setTimeout(TOKEN_SECONDS * 1000),
      ]);
      await expectOwnData();

      await hosts[0].revoke();
      await hosts[0].expectSignedOut(TOOL);
      expect(await hosts[1].call(TOOL)).toContain(users[1].own);
      await (users[1].close?.() ?? hosts[1].revoke());
      await hosts[1].expectSignedOut(TOOL);

      const log = first.log() + second.log();
      for (const { id, secret } of users) {
        expect(log).toContain(`"capability":"${TOOL}","kind":"tool","caller":"${id}"`);
        expect(log).not.toContain(secret);
      }
    },
  );
});

it("takes its credential from the environment over stdio, and passes its own checks", async () => {
  const { client } = await connect(projects.login, {
    API_BASE_URL: claims.url,
    API_AUTH: "lisi:demo-lisi",
  });
  expect(JSON.stringify(await client.callTool({ name: TOOL }))).toContain("PA2024-100002");
  await client.close();
  await succeed(typecheck(projects.oauth));
  await succeed(runTests(projects.oauth));
});
