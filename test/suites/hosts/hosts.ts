/** One tool call of the script. */
export interface Step {
  tool: string;
  args: object;
  /** The button that the user presses, if the call opens a page. */
  decision?: "Allow" | "Deny";
}

// oxlint-disable-next-line typescript/no-explicit-any -- Each host's requests have a shape of their own.
type Json = Record<string, any>;

/** How to run a host with no account, and how its model's API looks on the wire. */
export interface ScriptedHost {
  command: string[];
  /** Files in the empty home folder, and variables. `model` is the scripted model's address. */
  setUp(model: string, project: string): { files: Json; env: Record<string, string> };
  /** The tool results that a request carries, oldest first. */
  results(request: Json): string[];
  /** Server-sent events that make the call, or that end the turn. */
  events(step: Step | undefined, id: string): Json[];
}

const codex: ScriptedHost = {
  command: [
    "codex",
    "exec",
    "--skip-git-repo-check",
    "--dangerously-bypass-approvals-and-sandbox",
    "go",
  ],
  setUp: (model, project) => ({
    env: { SCRIPTED_KEY: "none" },
    files: {
      ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${model}"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[projects."${project}"]
trust_level = "trusted"
`,
    },
  }),
  results: ({ input }) =>
    input
      .filter(({ type }: Json) => type === "function_call_output")
      .map(({ output }: Json) =>
        Array.isArray(output) ? output.map(({ text }) => text).join("") : output,
      ),
  events: (step, id) => [
    { type: "response.created", response: { id } },
    {
      type: "response.output_item.done",
      item: step
        ? {
            type: "function_call",
            namespace: "mcp__desk",
            name: step.tool,
            arguments: JSON.stringify(step.args),
            call_id: id,
          }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] },
    },
    { type: "response.completed", response: { id } },
  ],
};

const gemini: ScriptedHost = {
  command: ["gemini", "-m", "gemini-2.5-pro", "--yolo", "-p", "go"],
  setUp: (model, project) => ({
    env: { GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: model, GEMINI_CLI_NO_RELAUNCH: "1" },
    files: {
      ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
    },
  }),
  results: ({ contents }) =>
    contents
      .flatMap(({ parts }: Json) => parts)
      .flatMap(({ functionResponse: made }: Json) =>
        made ? (made.response.output ?? made.response.error) : [],
      ),
  events: (step) => {
    // The host tells its model to set this argument, and passes it on.
    const args = { ...step?.args, wait_for_previous: true };
    const part = step
      ? { functionCall: { name: `mcp_desk_${step.tool}`, args } }
      : { text: "done" };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

const opencode: ScriptedHost = {
  command: ["opencode", "run", "--pure", "go"],
  setUp: (model) => ({
    env: Object.fromEntries(
      ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => [
        `OPENCODE_DISABLE_${name}`,
        "1",
      ]),
    ),
    files: {
      ".config/opencode/opencode.json": {
        model: "scripted/scripted",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: model, apiKey: "none" },
            models: { scripted: {} },
          },
        },
      },
    },
  }),
  results: ({ messages }) =>
    messages.filter(({ role }: Json) => role === "tool").map(({ content }: Json) => content),
  events: (step, id) => {
    const call = step && { name: `desk_${step.tool}`, arguments: JSON.stringify(step.args) };
    const delta = call
      ? { tool_calls: [{ index: 0, id, type: "function", function: call }] }
      : { content: "done" };
    return [{ id, choices: [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }] }];
  },
};

export const HOSTS = { codex, gemini, opencode };
