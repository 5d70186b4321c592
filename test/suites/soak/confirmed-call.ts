import { rpc, send } from "../../runtime/http/harness.js";

/**
 * Has a server ask for confirmation, and gives a function that sends the user's yes to any URL,
 * any number of times, as a client does when its connection breaks.
 */
export async function confirmedCall(
  url: string,
  name: string,
  args: object = {},
  credentials: Record<string, string> = {},
): Promise<(url: string) => Promise<unknown>> {
  const headers = {
    ...credentials,
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": name,
  };
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const params = { name, arguments: args, _meta };
  const { result } = (await send(url, rpc("tools/call", params), headers)).json();
  const yes = { action: "accept", content: { confirm: true } };
  const inputResponses = Object.fromEntries(
    Object.keys(result.inputRequests).map((key) => [key, yes]),
  );
  const retry = rpc("tools/call", { ...params, inputResponses, requestState: result.requestState });
  return (target) => send(target, retry, headers);
}
