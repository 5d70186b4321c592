import { parse } from "dotenv";
import { afterAll, expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { scaffoldProject } from "../../../src/index.js";
import { readSettings } from "../../../src/runtime/base/settings.js";
import { REPO, workspace } from "../../support/project.js";

const space = workspace();
afterAll(() => space.remove());

async function emitted(from?: string) {
  const { files } = await scaffoldProject({
    dir: `${space.dir}/project`,
    cwd: REPO,
    from,
    deploy: true,
  });
  return (path: string) => String(files.get(path)?.content);
}

it("names the API's own variables in the example and the deployment files", async () => {
  const read = await emitted("examples/demo/library.yaml");
  const [address, credential] = Object.keys(parse(read(".env.example")));
  expect([address, credential]).toEqual(["API_BASE_URL", expect.stringMatching(/^API_AUTH_\w+$/)]);

  expect(read("Dockerfile")).toContain(`-e API_BASE_URL=... -e ${credential}=...`);
  const manifest = read("deploy/kubernetes.yaml");
  expect(manifest.match(/(?<=--from-literal=)API\w+/g)).toEqual([credential]);
  const [deployment] = parseAllDocuments(manifest).map((document) => document.toJS());
  expect(deployment.spec.template.spec.containers[0].env[0].name).toBe("API_BASE_URL");
});

it("shows defaults that change nothing, and no API variable where there is no API", async () => {
  const read = await emitted();
  for (const path of [".env.example", "Dockerfile", "deploy/kubernetes.yaml"]) {
    expect(read(path)).not.toMatch(/API_[A-Z]/);
  }
  const env = parse(read(".env.example").replace(/^# (?=[A-Z_]+=)/gm, ""));
  expect(env).toMatchObject({ LOG_LEVEL: "info" });
  expect(readSettings(env).http()).toEqual(readSettings({}).http());
});

it.each([0, 9, 10, 60])("keeps the example within 40 lines for %i credentials", async (count) => {
  const schemes = Array.from({ length: count }, (_, index) => [
    `key${index}`,
    { type: "apiKey", in: "header", name: `x-key-${index}`, description: "One\nTwo" },
  ]);
  const read = await emitted(
    space.write(`keys${count}.json`, {
      openapi: "3.1.0",
      info: { title: "Keys", version: "1" },
      paths: { "/a": { get: { responses: {} } } },
      security: schemes.map(([name]) => ({ [name as string]: [] })),
      components: { securitySchemes: Object.fromEntries(schemes) },
    }),
  );
  expect(read(".env.example").trimEnd().split("\n").length).toBeLessThanOrEqual(40);
  expect(Object.keys(parse(read(".env.example")))).toHaveLength(Math.min(count + 1, 37));
  if (count > 0) expect(read("src/generated/README.md")).toContain(`API_AUTH_KEY${count - 1}`);
});

it("builds the image and runs CI with the project's package manager", async () => {
  const options = { dir: space.dir, deploy: true, ci: "github", packageManager: "pnpm" } as const;
  const { files } = await scaffoldProject(options);
  const workflow = String(files.get(".github/workflows/mcp-server.yml")?.content);
  expect(parseAllDocuments(workflow)[0]?.toJS().jobs.check.steps).toContainEqual({
    run: "pnpm run typecheck",
  });
  expect(workflow + String(files.get("Dockerfile")?.content)).not.toMatch(/\bnpm\b/);
});
