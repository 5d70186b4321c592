import type { CompleteResult, Prompt as ListedPrompt } from "@modelcontextprotocol/server";
import type { Prompt, Resource, TextArgument } from "../../contract/catalog.js";

/** The protocol's limit. */
const MAX_COMPLETIONS = 100;

export function isTemplate(resource: Resource): boolean {
  return resource.uri.includes("{");
}

export function describeResource(
  resource: Resource,
): Pick<Resource, "name" | "title" | "description" | "mimeType"> {
  const { name, title, description, mimeType } = resource;
  return { name, title, description, mimeType };
}

export function describePrompt(prompt: Prompt): ListedPrompt {
  return {
    name: prompt.name,
    title: prompt.title,
    description: prompt.description,
    arguments: prompt.arguments?.map(({ name, description, required = false }) => ({
      name,
      description,
      required,
    })),
  };
}

/** The values of a closed set that start with what was typed. */
export function complete(
  declared: TextArgument[],
  typed: { name: string; value: string },
): CompleteResult {
  const argument = declared.find(({ name }) => name === typed.name);
  const choices = argument?.values ?? (argument?.type === "boolean" ? ["true", "false"] : []);
  const prefix = typed.value.toLowerCase();
  const values = choices.filter((value) => value.toLowerCase().startsWith(prefix));
  return {
    completion: {
      values: values.slice(0, MAX_COMPLETIONS),
      total: values.length,
      hasMore: values.length > MAX_COMPLETIONS,
    },
  };
}
