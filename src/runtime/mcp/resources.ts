import { type ReadResourceResult, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { checkHandled, checkOperation, observeAliases } from "../core/validate.js";
import { auditFailure, auditSuccess } from "../core/audit.js";
import { Call, type Incoming } from "../core/call.js";
import { maskedFailure, protocolError } from "../core/failure.js";
import { withFallback } from "../core/fallback.js";
import { runHandler } from "../core/run-handler.js";
import { FALLBACK_NOTE, type Outcome, readableOf, toParts } from "../shape/outcome.js";
import { runOperation } from "../core/request.js";
import type { Catalog, Resource, ResourceSource } from "../../contract/catalog.js";
import type { Part } from "../base/content.js";
import { ToolError } from "../../contract/errors.js";
import { memoize } from "../../contract/lazy.js";
import { maskParts, resourceContents, textOf } from "../shape/parts.js";
import { authorise } from "../core/authorise.js";
import { convertArguments } from "../core/capabilities/text-arguments.js";
import { compileUriTemplate } from "../core/capabilities/uri-template.js";

export interface FoundResource {
  resource: Resource;
  uri: string;
  args: Record<string, unknown>;
}

const matchersOf = memoize(({ resources = [] }: Catalog) =>
  resources
    .map((resource) => ({ resource, matcher: compileUriTemplate(resource.uri) }))
    .sort((a, b) => b.matcher.specificity - a.matcher.specificity),
);

const sourceOf = memoize(async (resource: Resource) => (await resource.load()).source);

const notFound = (): ToolError => new ToolError("NOT_FOUND", "There is no such resource.");

export function findResource(catalog: Catalog, uri: string): FoundResource | undefined {
  for (const { resource, matcher } of matchersOf(catalog)) {
    const values = matcher.match(uri);
    if (values) return { resource, uri, args: convertArguments(resource.arguments, values) };
  }
  return undefined;
}

/** Answers `resources/read`. */
export async function readResource(incoming: Incoming, uri: string): Promise<ReadResourceResult> {
  const found = findResource(incoming.services.catalog, uri);
  const call = new Call(
    incoming,
    "resource",
    found?.resource.name ?? "unknown",
    found?.args ?? { uri },
  );
  try {
    if (!found) throw notFound();
    const contents = contentsOf(call, found, await fetchResource(call, found));
    auditSuccess(call, contents);
    return { contents };
  } catch (thrown) {
    const error = auditFailure(call, thrown);
    if (error.code !== "NOT_FOUND") throw protocolError(call, error);
    const shown = call.masker("message").maskUri(uri);
    const reason = maskedFailure(call, error).error;
    throw new ResourceNotFoundError(shown, `Resource not found: ${shown}. ${reason}`);
  }
}

/** Authorises and reads a resource, for its own call or for a prompt that embeds it. */
export async function fetchResource(call: Call, found: FoundResource): Promise<Outcome> {
  const { resource, args } = found;
  call.observe(args);
  const source = await sourceOf(resource);
  if ("operation" in source && source.operation) observeAliases(call, source.operation, args);
  authorise(resource.name, resource, call.caller, call.services.settings);
  const outcome = await withFallback(call, () => read(call, source, found));
  if (call.services.masking.redacts)
    for (const part of outcome.parts) call.observe(readableOf(part));
  return outcome;
}

/** Masks what was fetched, with all that the call has seen by now. */
export function contentsOf(
  call: Call,
  found: FoundResource,
  { parts, fallback }: Outcome,
): ReadResourceResult["contents"] {
  const uri = call.masker("result").maskUri(found.uri);
  return maskParts(call, parts).map((part) => {
    const typed = withMediaType(part, found.resource.mimeType);
    if (!fallback) return resourceContents(typed, uri);
    return {
      ...resourceContents(marked(typed, fallback), uri),
      _meta: { "mcpkiln/fallback": fallback },
    };
  });
}

async function read(
  call: Call,
  source: ResourceSource,
  { resource, args }: FoundResource,
): Promise<Outcome> {
  if ("text" in source) return { parts: [{ kind: "text", text: source.text }] };
  if ("file" in source) {
    return {
      parts: [await call.services.platform.readProjectFile(source.file, resource.mimeType)],
    };
  }
  if (!("handler" in source)) {
    return runOperation(call, source.operation, checkOperation(call, source.operation, args));
  }
  const { value } = await runHandler(call, source, checkHandled(call, source, args));
  if (value == null) throw notFound();
  return { parts: toParts(value) };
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

function marked(part: Part, fallback: NonNullable<Outcome["fallback"]>): Part {
  if (part.kind === "binary") return part;
  if (part.kind === "json") {
    return {
      kind: "json",
      value: { _fallback: { note: FALLBACK_NOTE, ...fallback }, result: part.value },
    };
  }
  return {
    ...part,
    text: `${FALLBACK_NOTE} ${fallback.code}: ${fallback.error}\n\n${textOf(part)}`,
  };
}
