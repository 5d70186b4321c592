import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { CallToolResult, Client } from "@modelcontextprotocol/client";
import {
  generateText,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  type ToolResultPart,
  type ToolSet,
} from "ai";
import { isObject, type JsonObject } from "../../base/json.js";
import { fail, UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { reasonOf } from "../client/session.js";
import type { MadeCall } from "./cases.js";

const MAX_TURNS = 10;
const MODEL_TIMEOUT_MS = 300_000;
const HELD_BACK = "This is a test, so the change was not made. Go on as if it had been.";

export interface Conversation {
  calls: MadeCall[];
  tokens: { input: number; output: number };
}

interface Stage {
  client: Client;
  model: LanguageModel;
  /** Whether a call to this tool may really be made. */
  mayRun: (tool: string) => boolean;
}

/** Gives the model the server's tools and one request, and makes its calls until it answers. */
export async function converse(stage: Stage, ask: string): Promise<Conversation> {
  const { client, model } = stage;
  const tools: ToolSet = Object.fromEntries(
    (await client.listTools()).tools.map(({ name, description, inputSchema }) => [
      name,
      { description, inputSchema: jsonSchema(inputSchema as never) },
    ]),
  );
  const messages: ModelMessage[] = [{ role: "user", content: ask }];
  const conversation: Conversation = { calls: [], tokens: { input: 0, output: 0 } };
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const { toolCalls, usage, response } = await generateText({
      model,
      system: client.getInstructions(),
      messages,
      tools,
      maxOutputTokens: 4096,
      timeout: MODEL_TIMEOUT_MS,
    }).catch(modelFailed);
    conversation.tokens.input += usage.inputTokens ?? 0;
    conversation.tokens.output += usage.outputTokens ?? 0;
    if (toolCalls.length === 0) break;

    const results: ToolResultPart[] = [];
    for (const { toolCallId, toolName, input } of toolCalls) {
      const { call, text } = await make(stage, toolName, input);
      conversation.calls.push(call);
      const output = { type: "text", value: text } as const;
      results.push({ type: "tool-result", toolCallId, toolName, output });
    }
    // The library answers a malformed call by itself, and the server's answer is the one to test.
    messages.push(...response.messages.filter(({ role }) => role === "assistant"));
    messages.push({ role: "tool", content: results });
  }
  return conversation;
}

async function make(
  { client, mayRun }: Stage,
  name: string,
  input: unknown,
): Promise<{ call: MadeCall; text: string }> {
  if (!isObject(input))
    return {
      call: { tool: name, args: {}, error: "INVALID_ARGUMENTS" },
      text: "The arguments must be a JSON object.",
    };
  const call = throughExecutor(name, input);
  if (!mayRun(call.tool)) return { call: { ...call, heldBack: true }, text: HELD_BACK };
  const result = await client.callTool({ name, arguments: input }).catch(asResult);
  const text = result.content
    .map((block) => (block.type === "text" ? block.text : `[${block.type}]`))
    .join("\n");
  const error = result.isError ? (/^[A-Z_]+(?=:)/.exec(text)?.[0] ?? "ERROR") : undefined;
  return { call: { ...call, error }, text };
}

/** A call through an executor counts as the tool that it runs. */
function throughExecutor(name: string, input: JsonObject): MadeCall {
  if (!/^call_(?:read|write)_tool$/.test(name) || typeof input.name !== "string")
    return { tool: name, args: input };
  return { tool: input.name, args: isObject(input.arguments) ? input.arguments : {} };
}

function asResult(error: unknown): CallToolResult {
  return { isError: true, content: [{ type: "text", text: reasonOf(error) }] };
}

function modelFailed(cause: unknown): never {
  const message = `The model gave no answer: ${reasonOf(cause)}`;
  const fix = "Check --model, --provider, the address and the key.";
  return fail({ code: "model-failed", message, fix, cause });
}

export interface ModelOptions {
  model?: string;
  provider?: "openai" | "anthropic";
  modelUrl?: string;
}

const PUBLIC_URLS = {
  openai: "https://api.openai.com/v1",
  anthropic: "https://api.anthropic.com/v1",
};

/** The key comes only from the environment, so that it stays out of the shell's history. */
export function modelOf({ model, provider = "openai", modelUrl }: ModelOptions): LanguageModel {
  if (model === undefined)
    throw new UsageError(
      "--model is missing.",
      "Name one, or check search alone with --search-only.",
    );
  const prefix = provider.toUpperCase();
  const apiKey = process.env[`${prefix}_API_KEY`] || undefined;
  const given = modelUrl ?? (process.env[`${prefix}_BASE_URL`] || undefined);
  const baseURL = given ?? (apiKey && PUBLIC_URLS[provider]);
  if (!baseURL || !URL.canParse(baseURL)) {
    throw new UsageError(
      "There is no address for the model.",
      `Set ${prefix}_API_KEY, or give a URL such as http://127.0.0.1:8080/v1 with --model-url.`,
    );
  }
  if (provider === "openai")
    return createOpenAICompatible({ name: provider, baseURL, apiKey }).chatModel(model);
  // Anthropic's own clients take the address without its version.
  return createAnthropic({
    baseURL: baseURL.replace(/(?:\/v1)?\/*$/, "/v1"),
    apiKey: apiKey ?? "",
  })(model);
}
