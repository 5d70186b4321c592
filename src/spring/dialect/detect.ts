import { isObject } from "../../base/json.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { namedSchemas } from "../../compiler/openapi/schemas.js";
import type { Source } from "../../compiler/openapi/source.js";
import {
  contentOf,
  isRef,
  operationsOf,
  parametersOf,
  responsesOf,
} from "../../compiler/openapi/walk.js";
import { classOf, bindingKindOf } from "./schemas.js";
import { signedInUserIn } from "./signed-in-user.js";

export const SPRING_DOCS = /\/v[23]\/api-docs\b/;

/** Traits of the specs that springdoc, springfox and Knife4j write, which other generators' specs lack. */
const TRAITS: [evidence: string, isPresent: (document: OpenApiDocument) => boolean][] = [
  ["springdoc's generated server URL", hasSpringdocServer],
  [
    "springdoc's default title",
    ({ info }) => info.title === "OpenAPI definition" && info.version === "v0",
  ],
  ["springfox's default terms of service", ({ info }) => info.termsOfService === "urn:tos"],
  ["springfox's operation ids", isSpringfox],
  [
    "springfox's «generic» schema names",
    (document) => Object.keys(namedSchemas(document)).some((name) => name.includes("«")),
  ],
  [
    "Knife4j's extensions",
    (document) => isObject(document["x-openapi"]) && "x-setting" in document["x-openapi"],
  ],
  [
    "tags named after controllers",
    (document) =>
      operationsOf(document).some(({ operation }) =>
        operation.tags?.some((tag) => /^[a-z\d-]+-controller(-impl)?$/.test(tag)),
      ),
  ],
  ["Spring Data's Pageable", hasPageable],
  ["JSON replies declared as */*", hasWildcardReplies],
  ["the signed-in user's fields as parameters", (document) => signedInUserIn(document).length > 0],
];

/** What shows that the source is a Spring service, or undefined when nothing does. */
export function springEvidence(source: Source): string | undefined {
  if (SPRING_DOCS.test(source.url ?? "")) return "its api-docs address";
  return TRAITS.find(([, isPresent]) => isPresent(source.document))?.[0];
}

export function hasSpringdocServer({ servers }: OpenApiDocument): boolean {
  return servers?.some(({ description }) => description === "Generated server url") ?? false;
}

function hasPageable(document: OpenApiDocument): boolean {
  if (Object.hasOwn(namedSchemas(document), "PageableObject")) return true;
  return operationsOf(document)
    .flatMap((entry) => parametersOf(document, entry))
    .some(
      ({ name, description, schema }) =>
        name === "sort.sorted" ||
        description === "Zero-based page index (0..N)" ||
        classOf(schema) === "Pageable",
    );
}

/** Spring's tools describe a handler without `produces` as a 200 "OK" of any media type. */
function hasWildcardReplies(document: OpenApiDocument): boolean {
  // They also write an operation id. Without one, this may be any Swagger 2 spec that omits `produces`.
  return operationsOf(document)
    .filter(({ operation }) => operation.operationId !== undefined)
    .flatMap(({ operation }) => responsesOf(operation))
    .filter(([status, reply]) => status === "200" && !isRef(reply) && reply.description === "OK")
    .flatMap(([, reply]) => contentOf(document, reply))
    .some(
      ([type, { schema }]) => type === "*/*" && bindingKindOf(document, schema).startsWith("bean"),
    );
}

/** springfox ends an operation's id with its method, unless the author gives a nickname. */
export function isSpringfox(document: OpenApiDocument): boolean {
  return operationsOf(document).some(({ operation }) =>
    /\wUsing(GET|POST|PUT|PATCH|DELETE)(_\d+)?$/.test(String(operation.operationId)),
  );
}

/**
 * springfox 2.10, which reaches services through Knife4j, writes the context path both as the base
 * path and into every path. From any other generator, such a path really has it twice.
 */
export function repeatsBasePath(document: OpenApiDocument, basePath: string): boolean {
  const entries = operationsOf(document);
  const isKnife4j =
    "x-openapi" in document ||
    [...(document.tags ?? []), ...entries.map(({ operation }) => operation)].some(
      (node) => "x-order" in node,
    );
  return (
    basePath !== "" &&
    isKnife4j &&
    isSpringfox(document) &&
    entries.every(({ path }) => `${path}/`.startsWith(`${basePath}/`))
  );
}
