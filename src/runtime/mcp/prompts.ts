import type { GetPromptResult } from "@modelcontextprotocol/server";
import type { Prompt } from "../../contract/catalog.js";
import { isAllowed } from "../core/authorise.js";
import type { CallState, Requester } from "../core/call.js";
import {
  type FilledPrompt,
  type PromptOptions,
  promptCapability,
} from "../core/capabilities/prompts.js";
import { convertArguments } from "../core/capabilities/text-arguments.js";
import { refusal } from "../core/capability.js";
import { RequestError, unknownName } from "../core/failure.js";
import type { Invoke } from "../core/invoke.js";
import { contentBlock, documentContents } from "./content.js";
import { protocolError, valueOrThrow } from "./failure.js";

interface Prompts extends PromptOptions {
  invoke: Invoke;
  prompts: Prompt[];
}

/** Answers `prompts/get`. */
export async function getPrompt(
  { invoke, prompts, ...options }: Prompts,
  { name, arguments: given = {} }: { name: string; arguments?: Record<string, string> },
  requester: Requester,
): Promise<GetPromptResult> {
  const prompt = prompts.find((each) => each.name === name);
  const unknown = (): RequestError => {
    const known = prompts
      .filter((each) => isAllowed(each, requester.identity.caller, options.restrictions))
      .map((each) => each.name);
    return new RequestError("NOT_FOUND", unknownName("prompt", name, known));
  };
  const invoked = await invoke(
    prompt ? promptCapability(prompt, options) : refusal("prompt", name, unknown()),
    convertArguments(prompt?.arguments, given),
    requester,
    { encode },
  );
  return { description: prompt?.description, messages: valueOrThrow(invoked, protocolError) };
}

/** Documents come first, since models answer better when the request follows what it is about. */
function encode(
  { documents, messages }: FilledPrompt,
  call: CallState,
): GetPromptResult["messages"] {
  return [
    ...documents.flatMap(documentContents).map((resource) => ({
      role: "user" as const,
      content: { type: "resource" as const, resource },
    })),
    ...messages.map(({ role, part }) => ({ role, content: contentBlock(part, call.capability) })),
  ];
}
