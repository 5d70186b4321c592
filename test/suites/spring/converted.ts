import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { connect, type Connection } from "../../support/clients.js";
import { build, mcpkiln, succeed, type Workspace } from "../../support/project.js";

export interface Converted {
  project: string;
  /** Tool names by route. */
  tools: Map<string, string>;
}

export type Json = Record<string, unknown>;

export interface Session extends Connection {
  /** The result of a call that must succeed. */
  ok(route: string, args?: Json): Promise<Json>;
  /** The error of a call that must fail. */
  error(route: string, args?: Json): Promise<Json>;
}

/** Does what a user does: `create`, add to `api` what the source cannot say, `generate`, build. */
export async function convert(
  space: Workspace,
  name: string,
  flags: string[],
  api: Json = {},
  settings: Json = {},
): Promise<Converted> {
  const project = await space.create(name, flags);
  const file = join(project, "mcp.yaml");
  const manifest = parseDocument(readFileSync(file, "utf8"));
  for (const [key, value] of Object.entries(api)) manifest.setIn(["api", key], value);
  for (const [key, value] of Object.entries(settings)) manifest.set(key, value);
  writeFileSync(file, String(manifest));
  if (Object.keys(api).length > 0) await succeed(mcpkiln(["generate", project]));
  await succeed(build(project));

  const { tools } = manifest.toJS() as { tools: Record<string, string | { operation: string }> };
  const routes = Object.entries(tools).map(
    ([tool, entry]) => [typeof entry === "string" ? entry : entry.operation, tool] as const,
  );
  return { project, tools: new Map(routes) };
}

export async function open(
  { project, tools }: Converted,
  env: Record<string, string>,
): Promise<Session> {
  const connection = await connect(project, { MCP_TOOLS: "list", MCP_CONFIRM: "host", ...env });
  const call = async (route: string, args: Json, isError: boolean): Promise<Json> => {
    const result = await connection.client.callTool({
      name: tools.get(route) ?? route,
      arguments: args,
    });
    if (Boolean(result.isError) !== isError) throw new Error(`${route}: ${JSON.stringify(result)}`);
    return (result._meta?.["mcpkiln/error"] ??
      result.structuredContent ??
      result.content[0]) as Json;
  };
  return {
    ...connection,
    ok: (route, args = {}) => call(route, args, false),
    error: (route, args = {}) => call(route, args, true),
  };
}
