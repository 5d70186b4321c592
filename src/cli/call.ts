import { showCall } from "../commands/client/show.js";
import { type ClientFlags, talk } from "./client.js";

export async function run(name: string, flags: ClientFlags): Promise<number> {
  const { isError } = await talk(flags, {
    send: (client, args, options) => client.callTool({ name, arguments: args }, options),
    show: showCall,
  });
  return isError ? 1 : 0;
}
