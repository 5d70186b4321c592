import { resolve } from "../../api/schema/inspect.js";
import type { Server, ToolPlan } from "../../plan/server.js";
import { counted } from "../../../base/plural.js";
import {
  about,
  aboutServer,
  argumentKey,
  formatCount,
  listedTools,
  type RawFinding,
} from "../finding.js";

/** How long the server's name and a tool's may be together, after what each host adds to them. */
const NAME_ROOM = [
  { host: "Codex", room: 64 - "mcp____".length },
  { host: "Gemini CLI", room: 63 - "mcp__".length },
  { host: "Cursor", room: 59 },
  { host: "VS Code", room: 64 - "mcp__".length },
];
const TOOL_CAPS = [
  { host: "Cursor", cap: 40 },
  { host: "VS Code", cap: 128 },
  { host: "Gemini", cap: 512 },
];
const CLAUDE_CODE_TEXT_BYTES = 2048;
const CODEX_SCHEMA_BYTES = 5000;
const VS_CODE_ARGUMENT_TEXT = 1024;
const CLAUDE_DESKTOP_TIMEOUT_MS = 240_000;

const TIMEOUT = {
  code: "host-timeout",
  message: "has a timeout above the 240 s that Claude Desktop is reported to wait.",
  fix: `Set \`timeoutMs\` to at most ${CLAUDE_DESKTOP_TIMEOUT_MS}, or split the work into a tool that starts it and one that checks on it.`,
};

export function* checkHosts(server: Server): Iterable<RawFinding> {
  yield* checkServer(server);
  yield* checkFeatures(server);
  // A host never sees the definition of a tool that is found by search.
  for (const tool of listedTools(server)) yield* checkDefinition(tool, server);
  for (const tool of server.tools) {
    const timeoutMs = tool.handler?.timeoutMs ?? tool.operation?.data.timeoutMs ?? 0;
    if (timeoutMs > CLAUDE_DESKTOP_TIMEOUT_MS) yield about(tool, { ...TIMEOUT, at: ["timeoutMs"] });
  }
}

function* checkServer({ name, instructions = "", api, tools }: Server): Iterable<RawFinding> {
  const bytes = Buffer.byteLength(instructions);
  if (bytes > CLAUDE_CODE_TEXT_BYTES) {
    yield aboutServer(["instructions"], {
      code: "host-instructions-length",
      message: `The instructions are ${formatCount(bytes)} bytes long, and Claude Code cuts them at 2 KB.`,
      fix: "Shorten `instructions`, and move the rest to a resource.",
    });
  }
  if ((api?.timeoutMs ?? 0) > CLAUDE_DESKTOP_TIMEOUT_MS) {
    yield aboutServer(["api", "timeoutMs"], { ...TIMEOUT, message: `The API ${TIMEOUT.message}` });
  }
  if (name.includes("_")) {
    yield aboutServer(["name"], {
      severity: "info",
      code: "host-server-name",
      message: "Gemini CLI joins names with underscores, and this server's name has one.",
      fix: `Set \`name: ${name.replaceAll("_", "-")}\`.`,
    });
  }
  const passed = TOOL_CAPS.filter(({ cap }) => tools.length > cap);
  if (passed.length > 0) {
    yield aboutServer(["tools"], {
      severity: "info",
      code: "host-tool-count",
      message: `With MCP_TOOLS=list, ${formatCount(tools.length)} tools are too many for ${passed.map(({ host, cap }) => `${host} (${cap})`).join(", ")}.`,
      fix: "Stay in search mode, which is the default here, or narrow the list with MCP_TAGS.",
    });
  }
}

/** What the server uses and some hosts lack. */
function* checkFeatures({ tools, prompts }: Server): Iterable<RawFinding> {
  const confirmed = tools.filter(({ listing }) => listing.confirm).length;
  if (confirmed > 0) {
    yield aboutServer(["tools"], {
      severity: "info",
      code: "host-confirmation",
      message: `Gemini CLI, opencode and Claude Desktop cannot ask the user for confirmation, so ${counted(confirmed, "tool")} would be refused there.`,
      fix: "`mcpkiln connect <host> --host-confirms` relies on that host's own approval, in its entry alone.",
    });
  }
  if (prompts.length > 0) {
    yield aboutServer(["prompts"], {
      severity: "info",
      code: "host-prompts",
      message: "Codex shows no prompts, and the Claude API's connector only tools.",
      fix: "Put what a model must know in `instructions` or a tool's description as well.",
    });
  }
}

function* checkDefinition(tool: ToolPlan, server: Server): Iterable<RawFinding> {
  const { description, inputSchema } = tool.listing.definition;
  const length = server.name.length + tool.name.length;
  const tooLongFor = NAME_ROOM.filter(({ room }) => length > room);
  if (tooLongFor.length > 0) {
    const excess = length - Math.min(...tooLongFor.map(({ room }) => room));
    yield about(tool, {
      code: "host-name-length",
      message: `is too long a name, after "${server.name}", for ${tooLongFor.map(({ host }) => host).join(", ")}.`,
      fix: `Shorten it, or the server's \`name\`, by ${counted(excess, "character")}.`,
    });
  }
  const textBytes = Buffer.byteLength(description);
  if (textBytes > CLAUDE_CODE_TEXT_BYTES) {
    yield about(tool, {
      at: ["description"],
      code: "host-description-length",
      message: `has a description of ${formatCount(textBytes)} bytes, and Claude Code cuts it at 2 KB.`,
      fix: "Write a shorter `description`, and move the rest to a resource.",
    });
  }
  const key = argumentKey(tool);
  const schemaBytes = Buffer.byteLength(JSON.stringify(inputSchema));
  if (schemaBytes > CODEX_SCHEMA_BYTES) {
    yield about(tool, {
      at: [key],
      code: "host-schema-size",
      message: `has a schema of ${formatCount(schemaBytes)} bytes. Above 5,000, Codex drops its descriptions.`,
      fix: "Leave out arguments that no task needs, as `args: { <argument>: { hidden: true } }`, or split the tool.",
    });
  }
  for (const { name, schema } of tool.input.properties) {
    if ((resolve(schema, server.schemas).description?.length ?? 0) <= VS_CODE_ARGUMENT_TEXT)
      continue;
    yield about(tool, {
      at: [key, name],
      code: "host-argument-length",
      message: `describes ${name} in more than the 1,024 characters that VS Code allows, so the text is listed cut short.`,
      fix: `Write a shorter one, as \`${key}: { ${name}: { description: ... } }\`.`,
    });
  }
}
