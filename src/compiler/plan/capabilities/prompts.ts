import { suggest } from "../../diagnostics/suggest.js";
import type { PromptEntry } from "../../manifest/manifest.js";
import type { KeyPath } from "../../manifest/yaml-tree.js";
import { planCapability } from "./capability.js";
import type { EntryScope } from "../context.js";
import { describeEntry } from "./describe.js";
import { findMissing } from "../reply.js";
import type { CapabilityPlan, PromptPlan } from "../server.js";
import { readTemplate } from "./template-variables.js";
import { textArgument } from "./text-arguments.js";
import { uriMatches, uriVariables } from "../../../base/uri-template.js";

/** The template of a prompt that names only an operation, such as one moved from `tools`. */
const DATA_ONLY = "Use this data to answer what I ask next.\n\n{{json data}}";

export function planPrompt(
  scope: EntryScope,
  entry: PromptEntry,
  resourceUris: readonly string[],
): PromptPlan | undefined {
  if (entry.template !== undefined && entry.messages) {
    scope.error({
      at: ["messages"],
      code: "misplaced-key",
      message: "a prompt has a template or messages, and this has both.",
      fix: "Make the template the first message.",
    });
  }
  const capability = planCapability(
    scope,
    entry,
    entry.template !== undefined || entry.messages !== undefined,
  );
  if (!capability) return undefined;
  const { operation, handler, input } = capability;
  const names = input.properties.map(({ name }) => name);
  if (operation && !handler && names.includes("data")) {
    scope.error({
      code: "duplicate-name",
      message: 'the argument "data" would hide the operation\'s reply.',
      fix: "Rename it, with an alias under `args` if it is the operation's.",
    });
  }

  if (entry.template !== undefined) checkTemplate(scope, capability, entry.template, ["template"]);
  entry.messages?.forEach(({ content }, index) =>
    checkTemplate(scope, capability, content, ["messages", index, "content"]),
  );
  entry.embed?.forEach((uri, index) =>
    checkEmbed(scope, uri, ["embed", index], names, resourceUris),
  );

  const messages = entry.messages ?? [{ role: "user", content: entry.template ?? DATA_ONLY }];
  return {
    ...capability,
    ...describeEntry(scope.name, entry, operation?.source),
    arguments: input.properties.map((property) => textArgument(property, scope.planning.schemas)),
    messages: handler ? [] : messages.map(({ role, content }) => ({ role, template: content })),
    embed: entry.embed ?? [],
  };
}

function checkTemplate(
  scope: EntryScope,
  { input, operation }: CapabilityPlan,
  template: string,
  at: KeyPath,
): void {
  const { variables, faults } = readTemplate(template);
  const known = [...input.properties.map(({ name }) => name), ...(operation ? ["data"] : [])];
  for (const { message, line, fix } of faults) {
    scope.error({
      at,
      code: "invalid-template",
      message: `on line ${line} of the template, ${message}.`,
      fix: fix ?? "To write two braces as text, put a backslash before them: \\{{.",
    });
  }
  const reported = new Set<string>();
  for (const { path, written, line } of variables) {
    const [name = "", ...rest] = path;
    const undefinedVariable = (shown: string, fix: string | undefined): void => {
      scope.error({
        at,
        code: "undefined-variable",
        message: `line ${line} of the template uses the undefined variable "${shown}".`,
        fix: fix ?? "Declare it under `input`.",
      });
    };
    if (!known.includes(name)) {
      const noData = "`data` is the reply of the prompt's `operation`: give it one.";
      if (!reported.has(name))
        undefinedVariable(name, name === "data" ? noData : suggest(name, known));
      reported.add(name);
      continue;
    }
    const argument = input.properties.find((property) => property.name === name)?.schema;
    const schema = argument ?? operation?.reply;
    const keys = rest.filter((key) => !/^(\d+|length)$/.test(key));
    const astray = schema && findMissing(schema, keys, scope.planning.schemas);
    if (!astray) continue;
    if (written.split(".")[0] === astray.key && known.includes(astray.key)) {
      undefinedVariable(written, `Inside each and with, write it as @root.${written}.`);
    } else if (argument) {
      undefinedVariable(written, suggest(astray.key, astray.known));
    } else {
      // Specs can be wrong about a reply.
      scope.warn({
        at,
        code: "unknown-reply-field",
        message: `line ${line} of the template reads "${written}", but the reply is not known to have "${astray.key}".`,
        fix: suggest(astray.key, astray.known),
      });
    }
  }
}

function checkEmbed(
  scope: EntryScope,
  uri: string,
  at: KeyPath,
  names: string[],
  resourceUris: readonly string[],
): void {
  for (const { name } of uriVariables(uri)) {
    if (names.includes(name)) continue;
    scope.error({
      at,
      code: "undefined-variable",
      message: `embed uses the undefined variable "${name}".`,
      fix: suggest(name, names) ?? "Declare it under `input`.",
    });
  }
  if (resourceUris.some((template) => uriMatches(template, uri))) return;
  scope.error({
    at,
    code: "unknown-resource",
    message: `no resource answers "${uri}".`,
    fix: suggest(uri, resourceUris) ?? "Add it under resources.",
  });
}
