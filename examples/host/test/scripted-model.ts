import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type Anthropic from "@anthropic-ai/sdk";

export interface Turn {
  stop_reason: Anthropic.StopReason;
  content: object[];
}

export interface ScriptedModel {
  url: string;
  requests: Anthropic.MessageCreateParams[];
  close(): void;
}

export function says(text: string): Turn {
  return { stop_reason: "end_turn", content: [{ type: "text", text }] };
}

/** Each key is a call's id. */
export function calls(tools: Record<string, [name: string, input: object]>): Turn {
  const content = Object.entries(tools).map(([id, [name, input]]) => ({
    type: "tool_use",
    id,
    name,
    input,
  }));
  return { stop_reason: "tool_use", content };
}

/** A Messages endpoint on loopback that plays `turns` in order, and then refuses. */
export async function startScriptedModel(turns: Turn[]): Promise<ScriptedModel> {
  const requests: Anthropic.MessageCreateParams[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const turn = turns[requests.length];
      requests.push(body as Anthropic.MessageCreateParams);
      response.writeHead(turn ? 200 : 400, { "content-type": "application/json" });
      const reply = turn
        ? { type: "message", role: "assistant", ...turn }
        : {
            type: "error",
            error: { type: "invalid_request_error", message: "The script is over" },
          };
      response.end(JSON.stringify(reply));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, requests, close: () => server.close() };
}
