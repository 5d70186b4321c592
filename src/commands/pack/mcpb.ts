import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { writeJson } from "../terminal.js";
import { filesIn, type PackedForm, type Setting, settingsOf, type Project } from "./form.js";

/** A fixed time, so that the same project gives the same bytes. */
const MTIME = new Date(2000, 0, 1);

/** A bundle that Claude Desktop installs: https://github.com/modelcontextprotocol/mcpb */
export const mcpb: PackedForm = {
  bundler: "bundleServer",
  folder: "dist",
  finish(project, stage, out) {
    writeJson(join(stage, "manifest.json"), manifestOf(project));
    const entries = filesIn(stage).map((file) => [file, readFileSync(join(stage, file))] as const);
    const archive = zipSync(Object.fromEntries(entries), { mtime: MTIME });
    writeFileSync(join(out, `${project.name}-${project.server.version}.mcpb`), archive);
  },
  notes: ({ server }) =>
    server.tools.some(({ listing }) => listing.confirm)
      ? [
          "Claude Desktop is reported not to show a server's confirmation, so the bundle asks on a page in the user's browser. Its setting MCP_CONFIRM changes that.",
        ]
      : [],
};

function manifestOf({ name, description, server, packageJson }: Project): object {
  const { author = name, license, homepage, keywords, engines } = packageJson;
  // Claude Desktop cannot show the server's question.
  const settings = settingsOf(server).map((each) =>
    each.name === "MCP_CONFIRM" ? { ...each, default: "page" } : each,
  );
  const key = (setting: Setting): string => setting.name.toLowerCase();
  return {
    manifest_version: "0.3",
    name,
    display_name: server.name,
    version: server.version,
    description,
    author: typeof author === "string" ? { name: author.replace(/\s*[<(].*/, "") } : author,
    license,
    homepage,
    keywords,
    server: {
      type: "node",
      entry_point: "dist/server.js",
      mcp_config: {
        command: "node",
        args: ["${__dirname}/dist/server.js"],
        env: Object.fromEntries(
          settings.map((each) => [each.name, `\${user_config.${key(each)}}`]),
        ),
      },
    },
    // What is listed depends on the settings.
    tools_generated: true,
    prompts_generated: server.prompts.length > 0,
    compatibility: { runtimes: { node: engines?.node } },
    user_config: Object.fromEntries(settings.map((each) => [key(each), fieldOf(each)])),
  };
}

function fieldOf(setting: Setting): object {
  const { name, meaning, type, required, secret } = setting;
  // A host passes the placeholder itself for a field that has neither a value nor a default.
  const blank = type === "boolean" ? false : "";
  return {
    type,
    title: name,
    description: meaning,
    required,
    sensitive: secret,
    default: required ? undefined : (setting.default ?? blank),
  };
}
