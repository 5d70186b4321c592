import type { Fallback } from "../../../contract/notes.js";
import type { Resource, ResourceSource } from "../../../contract/catalog.js";
import { ToolError } from "../../../base/errors.js";
import { memoize } from "../../../base/lazy.js";
import type { Part } from "../../base/content.js";
import { FALLBACK_NOTE, type Outcome, partText, toParts } from "../../shape/outcome.js";
import { maskOutcome } from "../../shape/shape.js";
import { type Restrictions, authorise } from "../authorise.js";
import type { Arguments, CallState } from "../call.js";
import type { Capability } from "../capability.js";
import type { Platform } from "../platform.js";
import type { Runner } from "../runner.js";
import { checkHandled, checkOperation, observeAliases } from "../validate.js";
import { convertArguments } from "./text-arguments.js";
import { type UriMatcher, compileUriTemplate } from "../../../base/uri-template.js";

export interface FoundResource {
  resource: Resource;
  uri: string;
  args: Arguments;
}

/** A resource's masked contents. */
export interface Document {
  uri: string;
  parts: Part[];
  fallback?: Fallback;
}

export const noSuchResource = (): ToolError =>
  new ToolError("NOT_FOUND", "There is no such resource.");

const sourceOf = memoize(async (resource: Resource) => (await resource.load()).source);

export class Resources {
  readonly #matchers: { resource: Resource; matcher: UriMatcher }[];
  readonly #runner: Runner;
  readonly #readFile: Platform["readProjectFile"];

  constructor(resources: Resource[], runner: Runner, readFile: Platform["readProjectFile"]) {
    this.#matchers = resources
      .map((resource) => ({ resource, matcher: compileUriTemplate(resource.uri) }))
      .sort((a, b) => b.matcher.specificity - a.matcher.specificity);
    this.#runner = runner;
    this.#readFile = readFile;
  }

  find(uri: string): FoundResource | undefined {
    for (const { resource, matcher } of this.#matchers) {
      const values = matcher.match(uri);
      if (values) return { resource, uri, args: convertArguments(resource.arguments, values) };
    }
    return undefined;
  }

  capability(found: FoundResource): Capability<Document> {
    const { resource } = found;
    return {
      kind: "resource",
      name: resource.name,
      access: resource,
      load: async () => {
        const source = await sourceOf(resource);
        const operation = "operation" in source ? source.operation : undefined;
        const destination = { operation, entry: resource };
        return {
          operation,
          validate: (call) => validate(call, source, call.masking.admit(found.args, destination)),
          run: async (call, args) =>
            toDocument(call, found, await this.#read(call, source, resource, args)),
        };
      },
    };
  }

  /** Reads a resource as part of a prompt's call, behind the resource's own guards. */
  async embed(call: CallState, found: FoundResource, restrictions: Restrictions): Promise<Outcome> {
    const { resource, args } = found;
    call.masking.observe(args);
    const source = await sourceOf(resource);
    if ("operation" in source && source.operation) {
      observeAliases(call.masking, source.operation, args);
    }
    authorise(resource.name, resource, call.identity.caller, restrictions);
    const outcome = await this.#read(call, source, resource, validate(call, source, args));
    call.masking.observeParts(outcome.parts);
    return outcome;
  }

  #read(
    call: CallState,
    source: ResourceSource,
    resource: Resource,
    args: Arguments,
  ): Promise<Outcome> {
    return this.#runner.withFallback(call, async () => {
      if ("text" in source) return { parts: [{ kind: "text", text: source.text }] };
      if ("file" in source)
        return { parts: [await this.#readFile(source.file, resource.mimeType)] };
      if (!("handler" in source)) return this.#runner.operation(call, source.operation, args);
      const { value } = await this.#runner.handler(call, source, args, true);
      if (value == null) throw noSuchResource();
      return { parts: toParts(value) };
    });
  }
}

function validate({ masking }: CallState, source: ResourceSource, args: Arguments): Arguments {
  if ("handler" in source) return checkHandled(masking, source, args);
  return "operation" in source ? checkOperation(masking, source.operation, args) : args;
}

/** Masks what was read, with all that the call has seen by now. */
export async function toDocument(
  { masking }: CallState,
  found: FoundResource,
  outcome: Outcome,
): Promise<Document> {
  const { fallback, notes } = outcome;
  const parts = (await maskOutcome(outcome, masking)).map((part) => {
    const typed = withMediaType(part, found.resource.mimeType);
    return fallback ? markedAsFallback(typed, fallback) : typed;
  });
  // A resource keeps its own form, so the server's notes are a content of their own.
  if (notes && Object.keys(notes).length > 0)
    parts.push({ kind: "json", value: masking.masker("result").mask(notes) });
  return { uri: masking.masker("result").maskUri(found.uri), parts, fallback };
}

/** The declared type fills in where the content has none, or only a vague one. */
function withMediaType(part: Part, declared: string | undefined): Part {
  if (declared === undefined) return part;
  const isJson = /[/+]json\b/.test(declared);
  if (part.kind === "json") {
    if (!isJson && typeof part.value === "string")
      return { kind: "text", text: part.value, mediaType: declared };
    return part;
  }
  const isVague =
    /^(?:application\/octet-stream|text\/plain)\b/.test(part.mediaType ?? "") && !isJson;
  return isVague || part.mediaType === undefined ? { ...part, mediaType: declared } : part;
}

function markedAsFallback(part: Part, fallback: Fallback): Part {
  if (part.kind === "binary") return part;
  if (part.kind === "json") {
    return {
      kind: "json",
      value: { _fallback: { note: FALLBACK_NOTE, ...fallback }, result: part.value },
    };
  }
  return {
    ...part,
    text: `${FALLBACK_NOTE} ${fallback.code}: ${fallback.error}\n\n${partText(part)}`,
  };
}
