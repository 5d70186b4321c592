import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startService } from "../../runtime/features/sign-in/service.js";
import { launchBrowser } from "../../support/browser.js";
import { freePort } from "../../support/free-port.js";
import { installTools } from "../../support/install.js";
import { build, mcpkiln, succeed, workspace } from "../../support/project.js";
import { json, object, specOf, text } from "../../support/specs.js";
import { TOOLS } from "../shipping/checks.js";
import { DEPLOYMENTS } from "./deployments.js";
import { openHost } from "./host.js";

const space = workspace();
let project: string;
let browser: Browser;

beforeAll(async () => {
  const spec = specOf(
    {
      "GET /user": { responses: { 200: json(object({ login: text })) } },
      "DELETE /notes/{id}": { operationId: "deleteNote" },
    },
    {
      components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Api-Key" } } },
      security: [{ key: [] }],
    },
  );
  [browser] = await Promise.all([launchBrowser(), installTools(TOOLS)]);
  project = await space.create("notes", ["--from", space.write("spec.json", spec), "--per-user"]);
  await succeed(build(project));
  await succeed(mcpkiln(["pack", "worker", "--out", "worker"], { cwd: project }));
});
afterAll(async () => {
  await browser?.close();
  space.remove();
});

it.each(Object.keys(DEPLOYMENTS))(
  "on %s, only the caller approves a delete, which runs once",
  async (deployment) => {
    const [service, port] = [await startService(), await freePort()];
    const env = { API_BASE_URL: service.url, MCP_SECRET: randomUUID(), MCP_CONFIRM: "page" };
    const start = await DEPLOYMENTS[deployment](project, env, port, join(space.dir, randomUUID()));
    const first = await start();
    async function signedIn(name: string) {
      const host = await openHost(browser, `http://127.0.0.1:${port}/mcp`);
      await host.signIn("delete_note", async (page) => {
        await page.getByLabel("API key or token").fill(`key-of-${name}`);
        await page.keyboard.press("Enter");
      });
      const remove = () => host.call("delete_note", { id: "1" });
      return { remove, page: await host.context.newPage() };
    }
    const [alice, bob] = [await signedIn("alice"), await signedIn("bob")];
    const deletes = () => service.requests.filter(({ method }) => method === "DELETE");

    const link: string = JSON.parse(await alice.remove())._meta["mcpkiln/error"].details.url;
    await bob.page.goto(link);
    expect(await bob.page.innerText("main")).not.toContain("delete_note");
    await alice.page.goto(link);
    expect(await alice.page.innerText("main")).toContain("delete_note");
    await alice.page.getByRole("button", { name: "Allow" }).click();
    await alice.page.getByText("It has not run yet.").waitFor();
    await bob.remove();
    expect(deletes()).toEqual([]);

    await first.stop();
    const second = await start();
    await Promise.all([alice.remove(), alice.remove(), alice.remove(), alice.remove()]);
    expect(deletes()).toMatchObject([{ headers: { "x-api-key": "key-of-alice" } }]);
    expect((await alice.page.goto(link))?.status()).toBe(404);
    expect(first.log() + second.log()).not.toContain(link.slice(-32));
  },
);
