import { entriesOf, isObject, type JsonObject, pointerTo, setOwn } from "../../../base/json.js";
import { coerce, METHODS, type ObjectKind } from "../fields.js";
import type { SpecDraft } from "../object-index.js";
import { ensureObject, pathItemsOf } from "../objects.js";

/** Enum values that a Java serialiser writes in capitals. */
const SPELLINGS = {
  type: ["apiKey", "http", "oauth2", "openIdConnect", "mutualTLS", "basic"],
  in: ["header", "query", "cookie"],
  style: ["form", "simple", "matrix", "label", "spaceDelimited", "pipeDelimited", "deepObject"],
};

const text = (value: unknown): unknown => (typeof value === "string" ? value : undefined);
const flag = (value: unknown): unknown => (typeof value === "boolean" ? value : undefined);
const texts = (value: unknown): unknown =>
  Array.isArray(value) ? coerce(value, "texts") : undefined;
const evidence = (value: unknown): unknown =>
  isObject(value) && /^(?:read|write|unknown)$/.test(String(value.effect)) ? value : undefined;
const update = (value: unknown): unknown =>
  isObject(value) && text(value.subject) && /^(?:selective|replacing)$/.test(String(value.kind))
    ? { ...value, resets: texts(value.resets), insertsWithout: text(value.insertsWithout) }
    : undefined;
const origin = (value: unknown): unknown =>
  isObject(value) && text(value.method) && text(value.file) && Number.isInteger(value.line)
    ? value
    : undefined;
const dates = (value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(entriesOf(value).filter(([, each]) => text(each)))
    : undefined;
const success = (value: unknown): unknown =>
  isObject(value) && text(value.field) && text(value.member) && Array.isArray(value.values)
    ? value
    : undefined;

/** The extensions of `document.ts` that `FIELDS` leaves out, since other tools use such names too. */
const EXTENSIONS: [ObjectKind, keys: string[], read: (value: unknown) => unknown][] = [
  ["document", ["x-dates"], dates],
  ["document", ["x-credential-headers", "x-envelope-fields"], texts],
  ["document", ["x-envelope-success"], success],
  ["operation", ["x-permissions"], texts],
  ["operation", ["x-evidence"], evidence],
  ["operation", ["x-update"], update],
  ["operation", ["x-source-method"], origin],
  ["operation", ["x-application"], text],
  ["parameter", ["x-style"], text],
  ["parameter", ["x-querystring", "x-fixed", "x-unread"], flag],
  ["encoding", ["x-style"], text],
  ["schema", ["x-date-format", "x-date-zone", "x-delimiter"], text],
  ["schema", ["x-date-assumed"], texts],
  ["schema", ["x-unresolved"], flag],
];

/** An extension of another type than ours belongs to another tool, and is dropped without a warning. */
export function dropForeignExtensions({ index }: SpecDraft): void {
  for (const [kind, keys, read] of EXTENSIONS) {
    for (const { node } of index.all(kind)) {
      for (const key of keys)
        if (key in node && (node[key] = read(node[key])) === undefined) delete node[key];
    }
  }
}

/** Puts every operation where later stages look for it. */
export function gatherOperations({ document, sourceMap }: SpecDraft): void {
  const paths = ensureObject(document, "paths");
  // Azure keeps paths with a query here, since Swagger does not allow them under `paths`.
  for (const [key, item] of entriesOf(document["x-ms-paths"])) {
    const free = Object.hasOwn(paths, key) ? `${key}#alternative` : key;
    setOwn(paths, free, item);
    sourceMap.moved(pointerTo("/x-ms-paths", key), pointerTo("/paths", free));
  }
  delete document["x-ms-paths"];
  sourceMap.endStage();

  for (const { node, pointer } of pathItemsOf(document)) {
    for (const method of METHODS) {
      const key = Object.keys(node).find((each) => each.toLowerCase() === method);
      if (key === undefined || node[method] !== undefined) continue;
      node[method] = node[key];
      delete node[key];
      sourceMap.moved(`${pointer}/${key}`, `${pointer}/${method}`);
    }
  }
  sourceMap.endStage();
}

/** Fills in what OpenAPI requires and nothing depends on, and corrects the case of enum values. */
export function completeDocument({ document, index }: SpecDraft): void {
  const info = ensureObject(document, "info");
  info.title ??= "";
  info.version ??= "";
  for (const { node } of index.all("response"))
    if (node.$ref === undefined) node.description ??= "";
  for (const { node } of [...index.all("parameter"), ...index.all("encoding")])
    respell(node, "style");
  for (const { node } of index.all("securityScheme")) {
    respell(node, "type");
    respell(node, "in");
    if (node.type === "basic") Object.assign(node, { type: "http", scheme: "basic" });
  }
}

function respell(node: JsonObject, key: keyof typeof SPELLINGS): void {
  const word = node[key];
  if (typeof word === "string")
    node[key] = SPELLINGS[key].find((each) => each.toLowerCase() === word.toLowerCase()) ?? word;
}
