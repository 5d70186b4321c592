import { asText } from "../commands/client/arguments.js";
import { showPrompt } from "../commands/client/show.js";
import { type ClientFlags, talk } from "./client.js";

export async function run(name: string, flags: ClientFlags): Promise<number> {
  await talk(flags, {
    send: (client, args, options) => client.getPrompt({ name, arguments: asText(args) }, options),
    show: showPrompt,
  });
  return 0;
}
