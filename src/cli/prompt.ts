import { asText } from "../client/arguments.js";
import { showPrompt } from "../client/show.js";
import { type ClientFlags, talk } from "./client.js";

export async function run(name: string, flags: ClientFlags): Promise<number> {
  await talk(flags, {
    send: (client, args, options) => client.getPrompt({ name, arguments: asText(args) }, options),
    show: showPrompt,
  });
  return 0;
}
