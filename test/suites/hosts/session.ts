// Runs one host against a scripted model, and prints what the model and the API received.
// It is started in a network namespace that has only loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startStub } from "../../../src/runtime/testing/stub.js";
import { launchBrowser } from "../../support/browser.js";
import { startDeskApi } from "../../support/desk.js";
import { workspace } from "../../support/project.js";
import { HOSTS, type Step } from "./hosts.js";

const [name, project, bin, script, mode] = process.argv.slice(2);
const host = HOSTS[name as keyof typeof HOSTS];
const steps = JSON.parse(script) as Step[];

const api = await startDeskApi();
const home = workspace();
const opened = join(home.dir, "opened");
const variables = Object.entries({ ...api.env, MCP_TOOLS: mode, BROWSER: `echo %s >> ${opened}` });
writeFileSync(join(project, ".env"), variables.map((pair) => pair.join("=")).join("\n"));

let results: string[] = [];
let listed = "";
const model = await startStub();
model.reply(({ body }) => {
  const request = JSON.parse(String(body) || "{}");
  // A request without tools is the host's own, such as one for a title.
  const isTurn = request.tools?.length > 0;
  if (isTurn) [results, listed] = [host.results(request), JSON.stringify(request.tools)];
  const events = host.events(isTurn ? steps[results.length] : undefined, `call_${results.length}`);
  const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  return { headers: { "content-type": "text/event-stream" }, body: stream };
});

const { files, env } = host.setUp(model.url, project);
for (const [path, content] of Object.entries(files)) home.write(path, content);
const [program, ...args] = host.command;
const child = spawn(join(bin, program), args, {
  cwd: project,
  env: { ...env, HOME: home.dir, PWD: project, PATH: [bin, "/usr/bin", "/bin"].join(delimiter) },
  stdio: ["ignore", 2, 2],
  timeout: 120_000,
});
const exited = once(child, "exit");

// The user, who answers each page that the server opens.
const pages: { url: string; text: string }[] = [];
for (const decision of steps.flatMap((step) => step.decision ?? [])) {
  const next = () => existsSync(opened) && readFileSync(opened, "utf8").split("\n")[pages.length];
  while (!next() && (child.exitCode ?? child.signalCode) === null) await sleep(50);
  const url = next();
  if (!url) break;
  const browser = await launchBrowser();
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(url);
  pages.push({ url, text: await page.innerText("main") });
  await page.getByRole("button", { name: decision }).click();
  await page.getByText("You can close this page.").waitFor();
  await browser.close();
}
await exited;
console.log(JSON.stringify({ results, listed, pages, requests: api.requests }));
api.close();
await model.close();
home.remove();
