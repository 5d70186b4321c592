import type { JsonSchema, ToolDefinition } from "../contract/catalog.js";

/** The built-in tools that a manifest can list beside its own, in either mode. */
export const BUILTINS = [
  "call_read_tool",
  "describe_tool",
  "run_read_code",
  "run_write_code",
] as const;

const SEARCH_MODE: readonly string[] = [
  "search_tools",
  "describe_tool",
  "call_read_tool",
  "call_write_tool",
];

export const DEFAULT_RESULTS = 10;
export const MAX_RESULTS = 50;
/** In one `each`. */
export const MAX_ITEMS = 100;

const NAME = { type: "string", description: "A tool's name." };

const EXECUTOR_INPUT: JsonSchema = {
  type: "object",
  properties: {
    name: NAME,
    arguments: {
      type: "object",
      description: "The tool's own arguments.",
      additionalProperties: true,
    },
    each: {
      type: "array",
      items: { type: "object", additionalProperties: true },
      description: `Up to ${MAX_ITEMS} calls, each laid over \`arguments\`.`,
    },
    select: {
      type: "array",
      items: { type: "string" },
      description: "Keep only these paths of the reply, such as items.owner.name.",
    },
  },
  required: ["name"],
};

const READ_INPUT: JsonSchema = {
  ...EXECUTOR_INPUT,
  properties: {
    ...(EXECUTOR_INPUT.properties as JsonSchema),
    filter: {
      type: "string",
      description:
        "A jq program to run on the whole result. Its input is an object: a list is in .result, and text in .text.",
    },
    allPages: { type: "boolean", description: "Join every page's list, before any filter." },
    rows: { type: "boolean", description: "Read a spreadsheet or CSV as .rows." },
  },
};

const CODE_INPUT: JsonSchema = {
  type: "object",
  properties: {
    code: {
      type: "string",
      description:
        "The body of an async TypeScript function. `await tools.<name>(args)` gives a tool's whole result as an object (a list is in .result, and text in .text), or throws an error with a .code. A read's second argument takes { allPages, rows, filter }. Return only what you need. There is no network, file, timer or import.",
    },
  },
  required: ["code"],
};

const TOOLS: ToolDefinition[] = [
  {
    name: "search_tools",
    title: "Search tools",
    description:
      "Find this server's unlisted tools. The best matches have `args` to call by (no type means text). Without a query it lists tags.",
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string", description: "Such as: cancel order. Join several tasks with ;" },
        tag: { type: "string", description: "Only tools with this tag." },
        limit: { type: "integer", description: "10 by default, at most 50." },
        offset: { type: "integer", description: "The nextOffset of the page before." },
      },
    },
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
  {
    name: "describe_tool",
    title: "Describe a tool",
    description: "Get a tool's description, JSON Schema and reply shape.",
    inputSchema: {
      type: "object",
      properties: {
        name: NAME,
        path: {
          type: "string",
          description: "The dotted path of an argument that was cut short.",
        },
      },
      required: ["name"],
    },
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
  {
    name: "call_read_tool",
    title: "Call a read-only tool",
    description: "Run a read-only tool, and get only what you need.",
    inputSchema: READ_INPUT,
    annotations: { readOnlyHint: true },
  },
  {
    name: "call_write_tool",
    title: "Call a tool that changes data",
    description: "Run a tool that creates, changes or deletes. The user may be asked to confirm.",
    inputSchema: EXECUTOR_INPUT,
    annotations: { readOnlyHint: false, destructiveHint: true },
  },
  {
    name: "run_read_code",
    title: "Run a script that only reads",
    description:
      "Run a script that calls read-only tools, to join, count or search their results in one step.",
    inputSchema: CODE_INPUT,
    annotations: { readOnlyHint: true },
  },
  {
    name: "run_write_code",
    title: "Run a script that changes data",
    description:
      "Run a script that calls any tools, to make many changes in one step. Read first and then write, so that the user is asked only once. Nothing is undone if it fails.",
    inputSchema: CODE_INPUT,
    annotations: { readOnlyHint: false, destructiveHint: true },
  },
];

/** The built-in tools that a server lists: those of search mode, and those that its manifest names. */
export function builtinTools(
  mode: "list" | "search",
  named: readonly string[] = [],
  readOnly = false,
): ToolDefinition[] {
  return TOOLS.filter(
    ({ name, annotations }) =>
      (named.includes(name) || (mode === "search" && SEARCH_MODE.includes(name))) &&
      (!readOnly || annotations.readOnlyHint),
  );
}

export function isCodeTool(name: string): boolean {
  return name === "run_read_code" || name === "run_write_code";
}

const MOST_SUBJECTS = 12;

/** Has `search_tools` say what there is to find. `tags` has each tool's tag, and the commonest are named. */
export function withSubjects(
  tools: ToolDefinition[],
  about: string | undefined,
  tags: readonly string[],
): ToolDefinition[] {
  const counts = new Map<string, number>();
  for (const tag of tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  const commonest = [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_SUBJECTS)
    .map(([tag]) => tag.slice(0, 40));
  const lines = [
    about && `The API: ${about}`,
    counts.size > 1 &&
      `Its ${counts.size > MOST_SUBJECTS ? "largest " : ""}tags: ${commonest.join(", ")}.`,
  ].filter(Boolean);
  return tools.map((tool) =>
    tool.name === "search_tools"
      ? { ...tool, description: [tool.description, ...lines].join("\n") }
      : tool,
  );
}

const RESULT_ADVICE =
  "A result's keys that start with _, such as _paging, are this server's notes: heed them, as they say when an answer is partial or a change did not take. After an error, follow its hint, and never repeat a write whose outcome is unknown without reading first.";

/** What a server with no `instructions` tells the model. `mayList` says that hiding tools may leave few enough to list. */
export function defaultInstructions(mode: ToolMode, mayList: boolean): string {
  if (mode === "list") return RESULT_ADVICE;
  const opening = mayList
    ? "If search_tools is listed, find tools with it"
    : "Find tools with search_tools";
  return `${opening}, and call one straight from its \`args\`; describe_tool has the details. Pass \`each\` for many records in one call, and \`select\` or \`filter\` for only the fields that you need. Heed a result's keys that start with _, which say when an answer is partial or a change did not take.`;
}

export function isSearchModeTool(name: string): boolean {
  return SEARCH_MODE.includes(name);
}

export type ToolMode = "list" | "search";

const MAX_LISTED_TOOLS = 40;
const MAX_LISTED_TOKENS = 20_000;
const ASCII_PER_TOKEN = 4;

/** A rough count: four ASCII characters to a token, and a token for any other character. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[\x80-\uffff]+/g, "").length;
  return Math.ceil(ascii / ASCII_PER_TOKEN) + text.length - ascii;
}

/** What `MCP_TOOLS=auto` does with these tools. */
export function chooseToolMode(definitions: readonly ToolDefinition[]): ToolMode {
  if (definitions.length > MAX_LISTED_TOOLS) return "search";
  return estimateTokens(JSON.stringify(definitions)) > MAX_LISTED_TOKENS ? "search" : "list";
}

/** Ends the description of each update that is merged. */
export const MERGE_NOTE =
  "Give only the fields to change: the others keep their stored values. A list replaces the whole stored list.";
