import { isObject, type JsonObject, pointerTo } from "../../text/json.js";
import type { Kind } from "../fields.js";
import { ensureObject, entriesOf, setOwn } from "../objects.js";
import { pointerOf, type Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";

/** Fields that 3.1 lacks and no call depends on. They are kept as extensions. */
const NEW_FIELDS: [Kind, string[]][] = [
  ["tag", ["summary", "parent", "kind"]],
  ["server", ["name"]],
  ["response", ["summary"]],
  ["example", ["serializedValue"]],
  ["securityScheme", ["deprecated", "oauth2MetadataUrl"]],
  ["mediaType", ["description", "itemSchema", "itemEncoding", "prefixEncoding"]],
  ["encoding", ["encoding", "itemEncoding", "prefixEncoding"]],
];

/** Says in 3.1, with the extensions of `OpenApiDocument`, what only 3.2 can say. */
export function lowerOpenApi32(document: JsonObject, survey: Survey, trail: Trail): void {
  for (const site of survey.all("pathItem")) {
    const { query, additionalOperations } = site.node;
    const pointer = pointerOf(site);
    const add = (method: string, operation: unknown, from: string): void => {
      setOwn(ensureObject(site.node, "x-additionalOperations"), method, operation);
      trail.moved(from, pointerTo(pointer, "x-additionalOperations", method));
    };
    if (query) add("QUERY", query, `${pointer}/query`);
    for (const [method, operation] of entriesOf(additionalOperations)) {
      add(method.toUpperCase(), operation, pointerTo(pointer, "additionalOperations", method));
    }
    delete site.node.query;
    delete site.node.additionalOperations;
  }
  for (const { node } of survey.all("parameter")) {
    if (node.in === "querystring") Object.assign(node, { in: "query", "x-querystring": true });
    if (node.style === "cookie") Object.assign(node, { style: "form", "x-style": "cookie" });
  }
  for (const { node, key } of survey.all("mediaType")) {
    // A sequence such as JSON Lines travels as text: as an array it would be sent as one JSON value.
    if (node.itemSchema && !String(key).startsWith("multipart/")) node.schema = { type: "string" };
  }
  for (const { node } of survey.all("example")) rename(node, "dataValue", "value");
  for (const { node } of survey.all("securityScheme")) {
    if (isObject(node.flows)) rename(node.flows, "deviceAuthorization");
  }
  for (const [kind, keys] of NEW_FIELDS) {
    for (const { node } of survey.all(kind)) for (const key of keys) rename(node, key);
  }
  if (isObject(document.components)) delete document.components.mediaTypes;
  delete document.$self;
  delete document.jsonSchemaDialect;
  trail.endStage();
}

function rename(node: JsonObject, key: string, to = `x-${key}`): void {
  if (node[key] === undefined) return;
  node[to] = node[key];
  delete node[key];
}
