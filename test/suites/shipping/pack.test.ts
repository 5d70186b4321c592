import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createDesk, type DeskApi, ROWS, startDeskApi } from "../../support/desk.js";
import { installTools } from "../../support/install.js";
import { mcpkiln, run, succeed, workspace } from "../../support/project.js";
import { agreeingClient, call, COUNT, expectWorking, TOOLS } from "./checks.js";

const SECRET = "s3cret-of-the-developer";
const space = workspace();
let project: string;
let api: DeskApi;

beforeAll(async () => {
  await installTools(TOOLS);
  api = await startDeskApi();
  project = await createDesk(space, ["call_read_tool", "run_read_code"]);
  space.write("desk/.env", `API_AUTH=${SECRET}\nMCP_READ_ONLY=1\n`);
  space.write("desk/key.pem", SECRET);
});
afterAll(() => {
  api.close();
  space.remove();
});

const pack = (...args: string[]) => mcpkiln(["pack", ...args], { cwd: project });
const json = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

async function expectServing(server: ConstructorParameters<typeof StdioClientTransport>[0]) {
  const client = agreeingClient("legacy");
  await client.connect(new StdioClientTransport({ ...server, stderr: "ignore" }));
  onTestFinished(() => client.close());
  await expectWorking(client, api);
  expect(await call(client, "call_read_tool", COUNT)).toContain(`rows: ${ROWS}`);
  const code = 'return "id " + (await tools.get_claim({ id: "C7" })).id';
  expect(await call(client, "run_read_code", { code })).toContain("id C7");
}

it("a tarball runs under npx from an empty folder", async () => {
  const publishConfig = { registry: "https://registry.npmjs.org/" };
  space.write("desk/package.json", { ...json(project, "package.json"), publishConfig });
  const { stderr } = await succeed(pack("npm"));
  expect(stderr).toContain("these are unset: API_AUTH, MCP_READ_ONLY");
  const out = join(project, "packed", "npm");
  const cwd = join(space.dir, "empty");
  mkdirSync(cwd);
  const args = ["--yes", "--offline", `file:${join(out, "desk-2.3.4.tgz")}`];
  const env = { ...api.env, npm_config_cache: join(space.dir, "cache") };
  expect((await succeed(run("npx", [...args, "--version"], { cwd, env }))).stdout).toBe("2.3.4\n");
  await expectServing({ command: "npx", args, cwd, env });

  await succeed(run("tar", ["-xzf", join(out, "desk-2.3.4.tgz")], { cwd }));
  const root = join(cwd, "package");
  expect(readdirSync(root).sort()).toEqual([
    "README.md",
    "THIRD_PARTY_LICENSES.txt",
    "dist",
    "mcpkiln-pack.json",
    "package.json",
  ]);
  expect(readFileSync(join(root, "README.md"), "utf8")).toMatch(
    /^- `get_claim`: .*^- `API_AUTH`: /ms,
  );
  const licences = readFileSync(join(root, "THIRD_PARTY_LICENSES.txt"), "utf8");
  for (const name of ["zod", "undici", "jq-wasm", "mcpkiln-runtime", "The sandbox includes run"])
    expect(licences).toMatch(new RegExp(`^${name} \\d`, "m"));
  const { mcpName, dependencies } = json(root, "package.json");
  expect(dependencies).toBeUndefined();
  const listed = json(out, "server.json");
  expect(listed).toMatchObject({
    name: mcpName,
    version: "2.3.4",
    packages: [{ identifier: "desk", registryBaseUrl: "https://registry.npmjs.org" }],
  });
  expect(listed.packages[0].environmentVariables).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: "API_AUTH", isSecret: true }),
      expect.objectContaining({ name: "POLICY_API_BASE_URL", isRequired: true, isSecret: false }),
    ]),
  );
});

it("a bundle passes the official tool, and runs as its settings form starts it", async () => {
  const file = (await succeed(pack("mcpb", "--out", space.dir))).stdout.trim();
  // Inside the project, whose .env would make the server read-only if it were read.
  const root = join(project, "installed");
  const tool = join(TOOLS, "node_modules", ".bin", "mcpb");
  await succeed(run(tool, ["unpack", file, root]));
  await succeed(run(tool, ["validate", join(root, "manifest.json")]));
  const manifest = json(root, "manifest.json");
  expect(manifest.user_config.api_auth.sensitive).toBe(true);
  expect(manifest.user_config.mcp_confirm.default).toBe("page");

  const library = createRequire(join(TOOLS, "package.json")).resolve("@anthropic-ai/mcpb");
  const { getMcpConfigForManifest } = await import(pathToFileURL(library).href);
  const userConfig = Object.fromEntries(
    Object.entries(api.env).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const options = { manifest, extensionPath: root, systemDirs: {}, userConfig, pathSeparator: "/" };
  await expectServing({ ...(await getMcpConfigForManifest(options)), cwd: space.dir });
});

it("refuses a Worker that would run scripts", async () => {
  expect((await pack("worker")).stderr).toContain("A Worker cannot run scripts");
});

it.each([
  ["rules.md", `The token is ${SECRET}.`, "the value that .env gives API_AUTH"],
  ["rules.md", `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}`, "a private key"],
  ["mcp.yaml", (old: string) => old.replace("field: idCard", "field: note"), "out of date"],
  ["package.json", '{ "mcpkiln": { "external": ["sharp"] } }', "leaves out sharp"],
])("refuses a change to %s", async (path, change, message) => {
  const old = readFileSync(join(project, path), "utf8");
  onTestFinished(() => void space.write(`desk/${path}`, old));
  space.write(`desk/${path}`, typeof change === "string" ? change : change(old));
  const { status, stderr } = await pack("mcpb", "--out", "refused");
  expect(stderr).toContain(message);
  expect(stderr).not.toContain(SECRET);
  expect(status).toBe(1);
  expect(readdirSync(project)).not.toContain("refused");
});
