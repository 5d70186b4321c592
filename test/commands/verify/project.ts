import type { VerifyResult } from "../../../src/commands/verify/result.js";
import { mcpkiln, type Workspace } from "../../support/project.js";
import type { MockApi } from "./mock-api.js";

/** Makes a project with a tool for each route. The API named `api` is the unnamed one. */
export async function projectOver(
  space: Workspace,
  apis: Record<string, MockApi>,
  more = "",
): Promise<string> {
  const tools = Object.entries(apis).flatMap(([name, { spec }]) => {
    space.write(`${name}.json`, spec);
    return Object.entries<object>(spec.paths).flatMap(([path, item]) =>
      Object.entries(item).map(
        ([method, { operationId }]) =>
          `  ${operationId}: ${name === "api" ? "" : `${name} `}${method.toUpperCase()} ${path} # mine`,
      ),
    );
  });
  const named = Object.keys(apis)
    .filter((name) => name !== "api")
    .map((name) => `  ${name}: { source: ${name}.json }`);
  const manifest = [
    "# My own words.",
    "name: tried",
    "api:",
    "  source: api.json",
    "apis:",
    ...named,
    "tools:",
    ...tools,
    more,
  ];
  const from = space.write("mcp.yaml", manifest.join("\n"));
  return space.create("tried", ["--from", from]);
}

export async function verify(project: string, flags: string[], env: Record<string, string> = {}) {
  const ran = await mcpkiln(["verify", project, "--json", ...flags], { env });
  const result = JSON.parse(ran.stdout) as VerifyResult;
  if (!result.tools) throw new Error(ran.stderr);
  const statuses = Object.fromEntries(result.tools.map(({ name, status }) => [name, status]));
  return { ...ran, ...result, statuses };
}
