import { type JsonObject, pointerTo } from "../../text/json.js";
import { METHODS } from "../fields.js";
import { ensureObject, entriesOf, setOwn } from "../objects.js";
import { pathItemsOf } from "../path-items.js";
import type { Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";

/** Enum values that a Java serialiser writes in capitals. */
const SPELLINGS = new Map(
  [
    "apiKey",
    "http",
    "oauth2",
    "openIdConnect",
    "mutualTLS",
    "basic",
    "header",
    "query",
    "cookie",
    "form",
    "simple",
    "matrix",
    "label",
    "spaceDelimited",
    "pipeDelimited",
    "deepObject",
  ].map((word) => [word.toLowerCase(), word]),
);

/** Puts every operation where later stages look for it. */
export function gatherOperations(document: JsonObject, trail: Trail): void {
  const paths = ensureObject(document, "paths");
  // Azure keeps paths with a query here, since Swagger does not allow them under `paths`.
  for (const [key, item] of entriesOf(document["x-ms-paths"])) {
    const free = Object.hasOwn(paths, key) ? `${key}#alternative` : key;
    setOwn(paths, free, item);
    trail.moved(pointerTo("/x-ms-paths", key), pointerTo("/paths", free));
  }
  delete document["x-ms-paths"];
  trail.endStage();

  for (const { node, pointer } of pathItemsOf(document)) {
    for (const key of Object.keys(node)) {
      const method = key.toLowerCase();
      if (
        key === method ||
        !METHODS.some((known) => known === method) ||
        node[method] !== undefined
      )
        continue;
      node[method] = node[key];
      delete node[key];
      trail.moved(`${pointer}/${key}`, `${pointer}/${method}`);
    }
  }
  trail.endStage();
}

/** Fills in what OpenAPI requires and nothing depends on, and corrects the case of fixed words. */
export function completeDocument(document: JsonObject, survey: Survey): void {
  const info = ensureObject(document, "info");
  info.title ??= "";
  info.version ??= "";
  for (const { node } of survey.all("response"))
    if (node.$ref === undefined) node.description ??= "";
  for (const { node } of [...survey.all("parameter"), ...survey.all("encoding")])
    respell(node, "style");
  for (const { node } of survey.all("securityScheme")) {
    respell(node, "type");
    respell(node, "in");
    if (node.type === "basic") Object.assign(node, { type: "http", scheme: "basic" });
  }
}

function respell(node: JsonObject, key: string): void {
  const word = node[key];
  if (typeof word === "string") node[key] = SPELLINGS.get(word.toLowerCase()) ?? word;
}
