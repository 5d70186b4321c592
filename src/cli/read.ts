import { UriTemplate } from "@modelcontextprotocol/client";
import { asText } from "../commands/client/arguments.js";
import { showRead } from "../commands/client/show.js";
import { fail } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import { uriVariables } from "../plan/capabilities/uri.js";
import { type ClientFlags, talk } from "./client.js";

export async function run(uri: string, flags: ClientFlags): Promise<number> {
  await talk(flags, {
    send: async (client, args, options) =>
      client.readResource({ uri: fill(uri, asText(args)) }, options),
    show: showRead,
  });
  return 0;
}

/** Expanding drops a value that has no place and blanks one that is missing, so both are refused. */
function fill(template: string, values: Record<string, string>): string {
  const variables = uriVariables(template);
  const names = variables.map(({ name }) => name);
  const stray = Object.keys(values).find((name) => !names.includes(name));
  if (stray !== undefined) {
    fail({
      code: "unknown-argument",
      message: `The URI has no {${stray}}.`,
      fix: suggest(stray, names) ?? "Leave out --args.",
    });
  }
  const missing = variables.find(({ name, inQuery }) => !inQuery && !Object.hasOwn(values, name));
  if (missing) {
    fail({
      code: "missing-argument",
      message: `The URI's {${missing.name}} has no value.`,
      fix: `Write the value in its place, or give it with --args '{"${missing.name}": "..."}'.`,
    });
  }
  return variables.length > 0 ? new UriTemplate(template).expand(values) : template;
}
