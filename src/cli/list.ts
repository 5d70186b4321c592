import { listOffer, showOffer } from "../commands/client/offer.js";
import { type ClientFlags, talk } from "./client.js";
import { tell } from "../commands/terminal.js";

export async function run(flags: ClientFlags & { all?: boolean }): Promise<number> {
  const env = flags.all ? { MCP_TOOLS: "list" } : undefined;
  const { tools } = await talk(flags, { send: listOffer, show: showOffer, env });
  if (flags.url === undefined && tools.some(({ name }) => name === "search_tools"))
    tell(
      "note: The server is in search mode. --all lists every tool, and `call` takes any of them.",
    );
  return 0;
}
