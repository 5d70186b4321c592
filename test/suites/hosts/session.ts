// Runs one host against a scripted model, and prints what the model and the API received.
// It is started in a network namespace that has only loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { startStub } from "../../../src/runtime/testing/stub.js";
import { startDeskApi } from "../../support/desk.js";
import { workspace } from "../../support/project.js";
import { HOSTS, type Step } from "./hosts.js";

const [name, project, bin, script, mode] = process.argv.slice(2);
const host = HOSTS[name as keyof typeof HOSTS];
const steps = JSON.parse(script) as Step[];

const api = await startDeskApi();
const variables = Object.entries({ ...api.env, MCP_TOOLS: mode });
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

const home = workspace();
const { files, env } = host.setUp(model.url, project);
for (const [path, content] of Object.entries(files)) home.write(path, content);
const [program, ...args] = host.command;
const child = spawn(join(bin, program), args, {
  cwd: project,
  env: { ...env, HOME: home.dir, PWD: project, PATH: [bin, "/usr/bin", "/bin"].join(delimiter) },
  stdio: ["ignore", 2, 2],
  timeout: 120_000,
});
await once(child, "exit");
console.log(JSON.stringify({ results, listed, requests: api.requests }));
api.close();
await model.close();
home.remove();
