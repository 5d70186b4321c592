import { type GetPromptResult, UriTemplate } from "@modelcontextprotocol/server";
import { checkHandled, checkInput, checkOperation, observeAliases } from "../core/validate.js";
import { auditFailure, auditSuccess } from "../core/audit.js";
import { Call, type Incoming } from "../core/call.js";
import { RequestError, protocolError } from "../core/failure.js";
import { withFallback } from "../core/fallback.js";
import { runHandler } from "../core/run-handler.js";
import { FALLBACK_NOTE, type Outcome, readableOf, toPart } from "../shape/outcome.js";
import { runOperation } from "../core/request.js";
import type { Handled, Prompt, PromptSource } from "../../contract/catalog.js";
import { ToolError } from "../../contract/errors.js";
import { memoize } from "../../contract/lazy.js";
import { nearest } from "../../contract/nearest.js";
import { contentBlock, maskParts } from "../shape/parts.js";
import { authorise, isAllowed } from "../core/authorise.js";
import { type FoundResource, contentsOf, fetchResource, findResource } from "./resources.js";
import { convertArguments } from "../core/capabilities/text-arguments.js";

type Message = GetPromptResult["messages"][number];
type Arguments = Record<string, unknown>;

const sourceOf = memoize(async (prompt: Prompt) => (await prompt.load()).source);

const say = (text: string, role: Message["role"] = "user"): Message => ({
  role,
  content: { type: "text", text },
});

const isHandled = (source: PromptSource): source is PromptSource & Handled =>
  source.handler !== undefined;

/** Answers `prompts/get`. */
export async function getPrompt(
  incoming: Incoming,
  name: string,
  given: Record<string, string>,
): Promise<GetPromptResult> {
  const { catalog, settings } = incoming.services;
  const prompt = catalog.prompts?.find((each) => each.name === name);
  const call = new Call(incoming, "prompt", name, convertArguments(prompt?.arguments, given));
  try {
    if (!prompt) throw unknownPrompt(call);
    const source = await sourceOf(prompt);
    if (source.operation) observeAliases(call, source.operation, call.args);
    authorise(name, prompt, call.caller, settings);
    const args = isHandled(source)
      ? checkHandled(call, source, call.args)
      : checkInput(source, call.args);
    call.observe(args);
    const embedded = (source.embed ?? []).flatMap((uri) => findEmbedded(call, uri, args) ?? []);
    const fetched = await Promise.all(
      embedded.map(async (found) => ({ found, outcome: await fetchResource(call, found) })),
    );
    const own = await (isHandled(source) ? handle(call, source, args) : fill(call, source, args));
    // Masked last, because any reply may show that a number in a document is an ID.
    const documents = fetched
      .flatMap(({ found, outcome }) => contentsOf(call, found, outcome))
      .map((resource): Message => ({ role: "user", content: { type: "resource", resource } }));
    // Documents first: models answer better when the request follows what it is about.
    const messages = [...documents, ...own];
    auditSuccess(call, messages);
    return { description: prompt.description, messages };
  } catch (thrown) {
    throw protocolError(call, auditFailure(call, thrown));
  }
}

function unknownPrompt({ capability, caller, services }: Call): RequestError {
  const allowed = (services.catalog.prompts ?? []).filter((each) =>
    isAllowed(each, caller, services.settings),
  );
  const name = capability.slice(0, 100);
  const suggestion = nearest(
    name,
    allowed.map((each) => each.name),
  );
  return new RequestError(
    "NOT_FOUND",
    `Unknown prompt "${name}".${suggestion ? ` Did you mean ${suggestion}?` : ""}`,
  );
}

function findEmbedded(call: Call, template: string, args: Arguments): FoundResource | undefined {
  const needed = [...template.matchAll(/\{\+?([^?&}][^}]*)\}/g)];
  // A document named by an optional argument is itself optional.
  if (needed.some(([, name = ""]) => args[name] == null)) return undefined;
  const values = Object.entries(args).flatMap(([name, value]) =>
    value == null
      ? []
      : [[name, typeof value === "string" ? value : JSON.stringify(value)] as const],
  );
  const uri = new UriTemplate(template).expand(Object.fromEntries(values));
  const found = findResource(call.services.catalog, uri);
  if (!found) throw new ToolError("NOT_FOUND", `The prompt embeds ${uri}, which is no resource.`);
  return found;
}

async function fill(call: Call, source: PromptSource, args: Arguments): Promise<Message[]> {
  const { operation, operationArguments = [] } = source;
  // As they were given, since `args` has defaults filled in.
  const own = Object.fromEntries(
    Object.entries(call.args).filter(([name]) => operationArguments.includes(name)),
  );
  const outcome =
    operation &&
    (await withFallback(call, () =>
      runOperation(call, operation, checkOperation(call, operation, own)),
    ));
  const parts = maskParts(call, outcome?.parts ?? []);

  // Masked before rendering, while each value still stands under its name.
  const masker = call.masker("result");
  const [reply] = parts;
  const values = { ...masker.mask(args), ...(reply && { data: readableOf(reply) }) };
  const { render } = await import("../core/capabilities/template.js");
  return [
    ...fallbackNote(outcome),
    // A template cannot show a binary, so it goes beside the text.
    ...parts.flatMap((part): Message[] =>
      part.kind === "binary" ? [{ role: "user", content: contentBlock(call, part) }] : [],
    ),
    ...(source.messages ?? []).map((message) =>
      say(masker.maskValues(render(message, values)), message.role),
    ),
  ];
}

async function handle(call: Call, source: Handled, args: Arguments): Promise<Message[]> {
  const roles: Message["role"][] = [];
  const outcome = await withFallback(call, async (): Promise<Outcome> => {
    const { value } = await runHandler(call, source, args);
    if (value == null) throw new TypeError("A prompt's handler must return its messages.");
    const parts = [value].flat().map((item: unknown, index) => {
      if (typeof item !== "object" || !item || !("role" in item && "content" in item))
        return toPart(item);
      if (item.role === "assistant") roles[index] = item.role;
      return toPart(item.content);
    });
    return { parts };
  });
  const messages = maskParts(call, outcome.parts).map((part, index): Message => ({
    role: roles[index] ?? "user",
    content: contentBlock(call, part),
  }));
  return [...fallbackNote(outcome), ...messages];
}

function fallbackNote(outcome: Outcome | undefined): Message[] {
  const fallback = outcome?.fallback;
  return fallback ? [say(`${FALLBACK_NOTE} ${fallback.code}: ${fallback.error}`)] : [];
}
