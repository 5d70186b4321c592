import type Anthropic from "@anthropic-ai/sdk";
import type { CallToolResult, Client } from "@modelcontextprotocol/client";

export interface Conversation {
  anthropic: Anthropic;
  mcp: Client;
  model: string;
  /** How many times the model may be asked. */
  maxTurns: number;
}

/** Lends the server's tools to the model until it stops calling them, and gives its answer. */
export async function converse(
  question: string,
  { anthropic, mcp, model, maxTurns }: Conversation,
): Promise<string> {
  const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema,
  }));
  const request = { model, max_tokens: 4096, system: mcp.getInstructions(), tools };
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: question }];

  for (let turn = 1; ; turn++) {
    const { content, stop_reason } = await anthropic.messages.create({ ...request, messages });
    if (stop_reason === "end_turn") {
      return content.map((block) => (block.type === "text" ? block.text : "")).join("");
    }
    // A reply that was cut off may hold half a call, and is no answer either.
    if (stop_reason !== "tool_use") throw new Error(`The model stopped early: ${stop_reason}.`);
    // Before the calls, so that nothing is done that the model will not hear of.
    if (turn >= maxTurns) throw new Error(`The model had no answer after ${maxTurns} turns.`);

    const calls = content.filter((block) => block.type === "tool_use");
    const results = await Promise.all(calls.map((call) => runTool(mcp, call)));
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
}

/** Every call gets a result, even one that fails, so that the model can correct itself. */
async function runTool(
  mcp: Client,
  { id, name, input }: Anthropic.ToolUseBlock,
): Promise<Anthropic.ToolResultBlockParam> {
  const reply = { type: "tool_result", tool_use_id: id } as const;
  try {
    const result = await mcp.callTool({ name, arguments: input as Record<string, unknown> });
    return { ...reply, content: result.content.map(toText).join("\n"), is_error: result.isError };
  } catch (error) {
    return { ...reply, content: String(error), is_error: true };
  }
}

function toText(block: CallToolResult["content"][number]): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource" && "text" in block.resource) return block.resource.text;
  return `[This host does not pass on ${block.type} content.]`;
}
