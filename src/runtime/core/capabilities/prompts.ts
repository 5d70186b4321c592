import { expandUri } from "../../../base/uri-template.js";
import type { Handled, Prompt, PromptSource } from "../../../contract/catalog.js";
import { ToolError } from "../../../base/errors.js";
import { memoize } from "../../../base/lazy.js";
import type { Part } from "../../base/content.js";
import { FALLBACK_NOTE, type Outcome, readableOf, toPart } from "../../shape/outcome.js";
import { maskOutcome } from "../../shape/shape.js";
import type { Restrictions } from "../authorise.js";
import type { Arguments, CallState } from "../call.js";
import type { Capability } from "../capability.js";
import type { Runner } from "../runner.js";
import { checkHandled, checkInput, checkOperation } from "../validate.js";
import { type Document, type FoundResource, type Resources, toDocument } from "./resources.js";

export interface Message {
  role: "user" | "assistant";
  part: Part;
}

/** A prompt's masked messages, and the resources that it embeds. */
export interface FilledPrompt {
  documents: Document[];
  messages: Message[];
}

export interface PromptOptions {
  runner: Runner;
  resources: Resources;
  restrictions: Restrictions;
}

const sourceOf = memoize(async (prompt: Prompt) => (await prompt.load()).source);

const say = (text: string, role: Message["role"] = "user"): Message => ({
  role,
  part: { kind: "text", text },
});

const isHandled = (source: PromptSource): source is PromptSource & Handled =>
  source.handler !== undefined;

export function promptCapability(prompt: Prompt, options: PromptOptions): Capability<FilledPrompt> {
  return {
    kind: "prompt",
    name: prompt.name,
    access: prompt,
    async load() {
      const source = await sourceOf(prompt);
      const { operation } = source;
      const admitted = ({ masking, args }: CallState): Arguments =>
        masking.admit(args, { operation, entry: prompt });
      return {
        operation,
        validate: (call) =>
          isHandled(source)
            ? checkHandled(call.masking, source, admitted(call))
            : checkInput(source, admitted(call)),
        run: (call, args) => run({ ...call, args: admitted(call) }, source, args, options),
      };
    },
  };
}

async function run(
  call: CallState,
  source: PromptSource,
  args: Arguments,
  options: PromptOptions,
): Promise<FilledPrompt> {
  const { runner, resources, restrictions } = options;
  call.masking.observe(args);
  const embedded = await Promise.all(
    (source.embed ?? [])
      .flatMap((template) => findEmbedded(template, args, options) ?? [])
      .map(async (found) => ({ found, outcome: await resources.embed(call, found, restrictions) })),
  );
  const messages = await (isHandled(source)
    ? handle(runner, call, source, args)
    : fill(runner, call, source, args));
  // Documents are masked last, because any reply may show that a number in one is an ID.
  const documents: Document[] = [];
  for (const { found, outcome } of embedded) documents.push(await toDocument(call, found, outcome));
  return { documents, messages };
}

function findEmbedded(
  template: string,
  args: Arguments,
  { resources }: PromptOptions,
): FoundResource | undefined {
  const needed = [...template.matchAll(/\{\+?([^?&}][^}]*)\}/g)];
  // A document named by an optional argument is itself optional.
  if (needed.some(([, name = ""]) => args[name] == null)) return undefined;
  const values = Object.entries(args).flatMap(([name, value]) =>
    value == null
      ? []
      : [[name, typeof value === "string" ? value : JSON.stringify(value)] as const],
  );
  const uri = expandUri(template, Object.fromEntries(values));
  const found = resources.find(uri);
  if (!found) throw new ToolError("NOT_FOUND", `The prompt embeds ${uri}, which is no resource.`);
  return found;
}

async function fill(
  runner: Runner,
  call: CallState,
  source: PromptSource,
  args: Arguments,
): Promise<Message[]> {
  const { operation, operationArguments = [] } = source;
  const { masking } = call;
  // The operation gets the arguments as they were given, since `args` has defaults filled in.
  const own = Object.fromEntries(
    Object.entries(call.args).filter(([name]) => operationArguments.includes(name)),
  );
  const outcome = operation
    ? await runner.withFallback(call, () =>
        runner.operation(call, operation, checkOperation(masking, operation, own)),
      )
    : { parts: [] };
  const parts = await maskOutcome(outcome, masking);

  // Values are masked before rendering, while each still stands under its name.
  const masker = masking.masker("result");
  const [reply] = parts;
  const values = { ...masker.mask(args), ...(reply && { data: readableOf(reply) }) };
  const { renderMessage } = await import("./template.js");
  return [
    ...fallbackNote(outcome),
    // A template cannot show a binary, so it goes beside the text.
    ...parts.flatMap((part): Message[] => (part.kind === "binary" ? [{ role: "user", part }] : [])),
    ...(source.messages ?? []).map((message) =>
      say(masker.maskValues(renderMessage(message, values)), message.role),
    ),
  ];
}

async function handle(
  runner: Runner,
  call: CallState,
  source: Handled,
  args: Arguments,
): Promise<Message[]> {
  const roles: Message["role"][] = [];
  const outcome = await runner.withFallback(call, async () => {
    const { value } = await runner.handler(call, source, args, true);
    if (value == null) throw new TypeError("A prompt's handler must return its messages.");
    const parts = [value].flat().map((item: unknown, index) => {
      if (typeof item !== "object" || !item || !("role" in item && "content" in item))
        return toPart(item);
      if (item.role === "assistant") roles[index] = item.role;
      return toPart(item.content);
    });
    return { parts };
  });
  const parts = await maskOutcome(outcome, call.masking);
  return [
    ...fallbackNote(outcome),
    ...parts.map((part, index) => ({ role: roles[index] ?? "user", part })),
  ];
}

function fallbackNote({ fallback }: Outcome): Message[] {
  return fallback ? [say(`${FALLBACK_NOTE} ${fallback.code}: ${fallback.error}`)] : [];
}
