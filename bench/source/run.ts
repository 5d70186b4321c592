// Compares what is read from a service's source with the OpenAPI 3 document that the service publishes.
// Usage: npm run bench:source -- <source folder> <openapi.json> [application]

import { readFileSync } from "node:fs";
import { readSpringSource } from "../../src/spring/source/reader.js";
import { isObject, type JsonObject, valueAtPointer } from "../../src/base/json.js";

const [folder, specFile, group] = process.argv.slice(2);
if (!folder || !specFile) throw new Error("Give a source folder and the spec that it publishes.");

/** For each route, its parameters and the required fields of its body. `!` marks what is required. */
function inputsOf(document: JsonObject): Map<string, string[]> {
  const resolve = (node: unknown): JsonObject => {
    if (!isObject(node)) return {};
    return typeof node.$ref === "string"
      ? resolve(valueAtPointer(document, node.$ref.slice(1)))
      : node;
  };
  const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const requiredIn = (node: unknown, path: string, trail: JsonObject[]): string[] => {
    const schema = resolve(node);
    if (trail.includes(schema)) return [];
    const within = (part: unknown, at = path): string[] => requiredIn(part, at, [...trail, schema]);
    const fields = Object.entries(resolve(schema.properties)).filter(
      ([, field]) => !resolve(field).readOnly,
    );
    return [
      ...fields.flatMap(([name, field]) => [
        ...(list(schema.required).includes(name) ? [`${path}.${name}!`] : []),
        ...within(field, `${path}.${name}`),
      ]),
      ...[schema.items, schema.additionalProperties, ...list(schema.allOf)]
        .filter(isObject)
        .flatMap((part) => within(part)),
    ];
  };

  const routes = new Map<string, string[]>();
  for (const [path, item] of Object.entries(resolve(document.paths))) {
    for (const [verb, operation] of Object.entries(resolve(item))) {
      if (!isObject(operation)) continue;
      const { parameters, requestBody, "x-path": realPath = path } = resolve(operation);
      const [media] = Object.values(resolve(resolve(requestBody).content));
      const key = `${verb.toUpperCase()} ${String(realPath)}`;
      const inputs = [
        ...list(parameters)
          .map(resolve)
          .map((each) => `${String(each.in)}.${String(each.name)}${each.required ? "!" : ""}`),
        ...requiredIn(resolve(media).schema, "body", []),
      ];
      // A spec joins the handlers of one route into one operation.
      routes.set(key, [...new Set([...(routes.get(key) ?? []), ...inputs])]);
    }
  }
  return routes;
}

const source = await readSpringSource(folder, { cwd: process.cwd(), group, allGroups: true });
const read = inputsOf(source.document);
const published = inputsOf(JSON.parse(readFileSync(specFile, "utf8")) as JsonObject);
let [found, same] = [0, 0];
for (const [route, wanted] of published) {
  const given = read.get(route);
  const lacking = wanted.filter((input) => !given?.includes(input));
  const extra = given?.filter((input) => !wanted.includes(input)) ?? [];
  if (given) found++;
  if (!given) console.log(`${route}: not found`);
  else if (lacking.length + extra.length === 0) same++;
  else
    console.log(
      `${route}: only in the spec [${lacking.join(" ")}], only in the source [${extra.join(" ")}]`,
    );
}
for (const { severity, code, message, location } of source.diagnostics)
  if (severity === "warning")
    console.log(`${location?.file}:${location?.line} ${code}: ${message}`);
console.log(
  `${published.size} operations, ${found} found, ${same} with the same parameters and required fields`,
);
