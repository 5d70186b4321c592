import { entriesOf, isObject, type JsonObject, pointerTo, setOwn } from "../../../base/json.js";
import { fail, type Location } from "../../diagnostics/diagnostic.js";
import type { ObjectKind } from "../fields.js";
import type { SpecDraft } from "../object-index.js";
import { ensureObject } from "../objects.js";
import { pointerOf } from "../walk.js";

type Version = "2.0" | "3.0" | "3.1" | "3.2";

/** Reads the version however it was typed (`3`, `3.0`, `v3.0.1`), and writes it back in full. */
export function normaliseVersion(
  document: JsonObject,
  locate: (pointer: string) => Location,
): Version {
  const key = document.openapi == null ? "swagger" : "openapi";
  const written = String(document[key]);
  const [, major, minor = "0"] = /^\s*v?(\d+)(?:\.(\d+))?/i.exec(written) ?? [];
  const version = `${major}.${minor}`;
  if (version !== "2.0" && version !== "3.0" && version !== "3.1" && version !== "3.2") {
    fail({
      code: "unsupported-version",
      message: `The version ${JSON.stringify(written.slice(0, 20))} is not one that mcpkiln reads.`,
      fix: "Give a Swagger 2.0 or an OpenAPI 3.0, 3.1 or 3.2 document.",
      location: locate(`/${key}`),
    });
  }
  delete document[version === "2.0" ? "openapi" : "swagger"];
  if (version === "2.0") document.swagger = version;
  else document.openapi = `${version}.0`;
  return version;
}

/** Fields that 3.1 lacks and no call depends on. They are kept as extensions. */
const NEW_FIELDS: [ObjectKind, string[]][] = [
  ["tag", ["summary", "parent", "kind"]],
  ["server", ["name"]],
  ["response", ["summary"]],
  ["example", ["serializedValue"]],
  ["securityScheme", ["deprecated", "oauth2MetadataUrl"]],
  ["mediaType", ["description", "itemSchema", "itemEncoding", "prefixEncoding"]],
  ["encoding", ["encoding", "itemEncoding", "prefixEncoding"]],
];

/** Rewrites what is new in 3.2 (https://spec.openapis.org/oas/v3.2.0) as 3.1 with extensions. */
export function lowerOpenApi32({ document, index, sourceMap }: SpecDraft): void {
  for (const position of index.all("pathItem")) {
    const { query, additionalOperations } = position.node;
    const pointer = pointerOf(position);
    const add = (method: string, operation: unknown, from: string): void => {
      setOwn(ensureObject(position.node, "x-additionalOperations"), method, operation);
      sourceMap.moved(from, pointerTo(pointer, "x-additionalOperations", method));
    };
    if (query) add("QUERY", query, `${pointer}/query`);
    for (const [method, operation] of entriesOf(additionalOperations)) {
      add(method.toUpperCase(), operation, pointerTo(pointer, "additionalOperations", method));
    }
    delete position.node.query;
    delete position.node.additionalOperations;
  }
  for (const { node } of index.all("parameter")) {
    if (node.in === "querystring") Object.assign(node, { in: "query", "x-querystring": true });
    if (node.style === "cookie") Object.assign(node, { style: "form", "x-style": "cookie" });
  }
  for (const { node, key } of index.all("mediaType")) {
    // A sequence such as JSON Lines travels as text: as an array it would be sent as one JSON value.
    if (node.itemSchema && !String(key).startsWith("multipart/")) node.schema = { type: "string" };
  }
  for (const { node } of index.all("example")) rename(node, "dataValue", "value");
  for (const { node } of index.all("securityScheme")) {
    if (isObject(node.flows)) rename(node.flows, "deviceAuthorization");
  }
  for (const [kind, keys] of NEW_FIELDS) {
    for (const { node } of index.all(kind)) for (const key of keys) rename(node, key);
  }
  if (isObject(document.components)) delete document.components.mediaTypes;
  delete document.$self;
  delete document.jsonSchemaDialect;
  sourceMap.endStage();
}

function rename(node: JsonObject, key: string, to = `x-${key}`): void {
  if (node[key] === undefined) return;
  node[to] = node[key];
  delete node[key];
}
