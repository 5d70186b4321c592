import type { Prompt as ListedPrompt } from "@modelcontextprotocol/server";
import type { Prompt, Resource } from "../../contract/catalog.js";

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
