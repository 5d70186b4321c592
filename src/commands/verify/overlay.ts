import {
  isObject,
  type JsonObject,
  listOf,
  pointerKeys,
  valueAtPointer,
  pointerTo,
  defined,
} from "../../base/json.js";
import { memoize } from "../../base/lazy.js";
import type { ApiOperation } from "../../compiler/api/api.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { isRef, operationsOf } from "../../compiler/openapi/walk.js";
import type { PlannedProject } from "./project.js";
import type { Mend } from "./result.js";

/** In a path, the steps to a list's items and to a map's values. */
export const EACH_ROW = "[]";
export const EACH_VALUE = "{}";

/** One way in which a reply differs from its schema. */
export interface Drift {
  kind: "type" | "value" | "missing" | "extra" | "null";
  path: string[];
  /** The named schema that the field belongs to. */
  owner?: string;
  declared?: string;
  /** The JSON type that the API gave. */
  seen?: string;
  /** A list stands in place of the declared record, or one record in place of the declared list. */
  isSameRecord?: boolean;
}

/** Swagger 2 keeps these at its root. */
const OLD_NAMES: Record<string, string> = {
  schemas: "definitions",
  securitySchemes: "securityDefinitions",
};

/**
 * The JSONPath of a place in the upgraded document. An overlay meets the spec as it is written,
 * which a snapshot does not keep, so the path fits both Swagger 2 and OpenAPI 3.
 */
export function overlayTarget(keys: string[]): string {
  const steps = (path: string[]): string =>
    path
      .map((key, at) =>
        /^(?:all|any|one)Of$/.test(path[at - 1] ?? "") ? `[${key}]` : `[${quoted(key)}]`,
      )
      .join("");
  const [root, section = "", ...rest] = keys;
  const names = [section, OLD_NAMES[section] ?? []].flat().map(quoted).join(",");
  const [start, path] = root === "components" ? [`$..[${names}]`, rest] : ["$", keys];
  const content = section === "schemas" ? -1 : path.indexOf("content", root === "paths" ? 3 : 1);
  if (content < 0) return start + steps(path);
  return `${start}${steps(path.slice(0, content))}..${steps(path.slice(content + 2))}`;
}

const quoted = (key: string): string => `'${key.replace(/['\\]/g, "\\$&")}'`;

/**
 * The overlay's actions that make a schema say what the API gives. A schema that requests use too
 * only gains `x-reply-types`, so that no argument is checked less than before.
 */
export function replyCorrection(
  project: PlannedProject,
  operation: ApiOperation,
  drift: Drift,
  isMixed: boolean,
): Mend[] | undefined {
  const { api } = operation;
  const document = project.sources.get(api)?.document;
  const pointer = document && locate(document, operation, drift.path);
  if (!document || pointer === undefined) return undefined;
  const keys = pointerKeys(pointer);
  const node = valueAtPointer(document, pointer) as JsonObject;
  const isShared = requestParts(document).some((part) => `${pointer}/`.startsWith(`${part}/`));
  const mends = (...actions: (JsonObject & { target: string })[]): Mend[] =>
    actions.map((action) => ({ api, action }));

  if (drift.kind === "missing") {
    const required = [...keys.slice(0, -2), "required"];
    const isListed = listOf(valueAtPointer(document, pointerTo("", ...required))).includes(
      keys.at(-1),
    );
    const target = `${overlayTarget(required)}[?@ == ${quoted(keys.at(-1) ?? "")}]`;
    return isListed && !isShared ? mends({ target, remove: true }) : undefined;
  }
  const target = overlayTarget(keys);
  if (isShared || isMixed || drift.seen === "null" || /^\d+$/.test(keys.at(-1) ?? ""))
    return mends({ target, update: { "x-reply-types": [drift.seen] } });
  const same = drift.seen === "array" ? { type: "array", items: node } : node.items;
  const schema =
    (drift.isSameRecord && same) || defined({ type: drift.seen, description: node.description });
  // An update is merged into its target, so what is there is taken out first.
  const replace = (at: string, update: unknown): Mend[] =>
    mends({ target: `${at}.*`, remove: true }, { target: at, update });
  if (keys[0] !== "paths" || drift.path.length > 0) return replace(target, schema);
  // As Swagger 2 has it, the response may be a reference, and then has no schema of its own.
  const response = keys.slice(0, -3);
  const content = { [keys.at(-2) ?? ""]: { schema } };
  return replace(overlayTarget(response), {
    ...(valueAtPointer(document, pointerTo("", ...response)) as object),
    content,
  });
}

/** The pointer of the schema at a path of an operation's reply. The document is not yet changed by its dialect. */
function locate(
  document: OpenApiDocument,
  { pointer: operation, reply }: ApiOperation,
  path: string[],
): string | undefined {
  const at = (pointer: string): unknown => valueAtPointer(document, pointer);
  const follow = (pointer: string, depth = 0): string[] => {
    const node = at(pointer);
    if (!isObject(node) || depth > 20) return [];
    const members = ["allOf", "anyOf", "oneOf"].flatMap((key) =>
      listOf(node[key]).map((_, index) => pointerTo(pointer, key, index)),
    );
    const inner = isRef(node) ? [node.$ref.slice(1)] : members;
    return [pointer, ...inner.flatMap((each) => follow(each, depth + 1))];
  };
  const below = (pointer: string | undefined, ...keys: string[]): string | undefined =>
    (pointer === undefined ? [] : follow(pointer))
      .map((each) => pointerTo(each, ...keys))
      .find((each) => isObject(at(each)));

  const response = [String(reply.status), "2XX", "default"]
    .map((status) => below(operation, "responses", status))
    .find(Boolean);
  const content = below(response, "content");
  const types = Object.keys((content && at(content)) || {});
  const root = below(content, types.find((type) => /json|\*/.test(type)) ?? "", "schema");
  const steps: Record<string, string[]> = {
    [EACH_ROW]: ["items"],
    [EACH_VALUE]: ["additionalProperties"],
  };
  return path.reduce(
    (pointer, key) =>
      below(pointer, ...(Object.hasOwn(steps, key) ? steps[key]! : ["properties", key])),
    root,
  );
}

/** The pointers of all that any request refers to. */
const requestParts = memoize((document: OpenApiDocument): string[] => {
  const parts = new Set<string>();
  const visit = (node: unknown): void => {
    if (isRef(node) && !parts.has(node.$ref.slice(1))) {
      parts.add(node.$ref.slice(1));
      visit(valueAtPointer(document, node.$ref.slice(1)));
    }
    if (typeof node === "object" && node !== null) Object.values(node).forEach(visit);
  };
  for (const { operation, pathItem } of operationsOf(document))
    visit([operation.requestBody, operation.parameters, pathItem.parameters]);
  return [...parts];
});
