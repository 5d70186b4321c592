import type { Api, ApiOperation } from "../../compiler/api/api.js";
import { asRoute, hasId } from "../../compiler/api/selector.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import type { Manifest } from "../../compiler/manifest/manifest.js";
import {
  CAPABILITY_NAME,
  MAX_NAME_LENGTH,
  RESERVED_TOOL_NAMES,
} from "../../compiler/manifest/names.js";
import { groupTag } from "../../compiler/plan/naming/file-names.js";
import { EACH_ITEM } from "../../compiler/plan/reply.js";
import { readTemplate } from "../../compiler/plan/capabilities/template-variables.js";
import { capitalise, snakeCase } from "../../base/case.js";
import type { JsonObject } from "../../base/json.js";
import { draftEntry } from "../../compiler/plan/assign.js";

export const KINDS = ["tool", "resource", "prompt"] as const;

export type EntryKind = (typeof KINDS)[number];

/** A capability to add. With no operation, file, text or template, it gets a handler. */
export interface NewCapability {
  kind: EntryKind;
  name: string;
  description?: string;
  /** `METHOD /path` or an operationId. */
  operation?: string;
  handler?: boolean;
  uses?: string[];
  /** Each is `name`, `name:type` or, for an optional one, `name?:type`. */
  input?: string[];
  readOnly?: boolean;
  uri?: string;
  file?: string;
  text?: string;
  template?: string;
}

const KIND_OF_KEY = { uri: "resource", file: "resource", text: "resource", template: "prompt" };
const TYPES = ["string", "integer", "number", "boolean", "object"];

export function checkCapability(capability: NewCapability, manifest: Manifest): void {
  const { kind, name } = capability;
  for (const [key, owner] of Object.entries(KIND_OF_KEY)) {
    if (owner === kind || capability[key as keyof NewCapability] === undefined) continue;
    fail({
      code: "misplaced-key",
      message: `--${key} belongs to a ${owner}, and this is a ${kind}.`,
      fix: `Leave it out, or use \`add ${owner}\`.`,
    });
  }
  if (!CAPABILITY_NAME.test(name)) {
    const better = snakeCase(name);
    fail({
      code: "invalid-name",
      message: `"${name}" cannot be a name: use a-z, digits and _, start with a letter, and stop at ${MAX_NAME_LENGTH} characters.`,
      fix: CAPABILITY_NAME.test(better) ? `Did you mean "${better}"?` : "For example: check_drug",
    });
  }
  if (
    Object.hasOwn(manifest[`${kind}s`], name) ||
    (kind === "tool" && RESERVED_TOOL_NAMES.includes(name))
  ) {
    fail({
      code: "duplicate-name",
      message: `There is already a ${kind} named "${name}".`,
      fix: "Choose another name.",
    });
  }
}

/** The manifest's entry, and the tag that it stands under. Operations are written as routes. */
export function entryOf(
  capability: NewCapability,
  api: Api | undefined,
): { value: string | JsonObject; tag?: string } {
  const { name, handler, readOnly, uri, file, text, template } = capability;
  const find = (reference: string): ApiOperation => findOperation(api?.operations ?? [], reference);
  const operation = capability.operation === undefined ? undefined : find(capability.operation);
  const draft = operation && api && draftEntry(operation, api, `${capability.kind}s`);
  const variables = operation ? [] : variablesOf(template);
  const fields = capability.input?.length ? capability.input : variables;
  const keys = Object.entries({
    operation: operation?.route,
    uri,
    description:
      capability.description ||
      (operation ? undefined : `${capitalise(name.replaceAll("_", " "))}.`),
    ...(typeof draft === "object" && draft),
    handler: operation && handler ? true : undefined,
    // What a handler does is unknown, so an inferred read does not carry over to it.
    ...((readOnly || handler) && { readOnly }),
    uses: capability.uses?.length ? capability.uses.map((each) => find(each).route) : undefined,
    input: fields.length > 0 ? Object.fromEntries(fields.map(parseField)) : undefined,
    file,
    text,
    template,
  }).filter(([, value]) => value !== undefined);
  return {
    value: operation && keys.length === 1 ? operation.route : Object.fromEntries(keys),
    tag: operation && groupTag(operation),
  };
}

/** Whether `reference` is the operation's route or its id. */
export function isNamed(operation: ApiOperation, reference = ""): boolean {
  const route = asRoute(reference);
  return route ? operation.route === route : hasId(operation, reference);
}

function findOperation(operations: ApiOperation[], reference: string): ApiOperation {
  const found = operations.filter((each) => isNamed(each, reference));
  if (found.length > 1) {
    fail({
      code: "ambiguous-operation",
      message: `${found.length} operations have the id "${reference}".`,
      fix: `Give one of these instead: ${found.map((each) => each.route).join(", ")}.`,
    });
  }
  const known = operations.flatMap((each) => [each.route, each.operationId ?? []].flat());
  return (
    found[0] ??
    fail({
      code: "unknown-operation",
      message: `The source has no operation "${reference}".`,
      fix: suggest(asRoute(reference) ?? reference, known),
    })
  );
}

/** A field for each variable, of the type that its use suggests. */
function variablesOf(template = ""): string[] {
  const types = new Map<string, string>();
  for (const { path, isList } of readTemplate(template).variables) {
    const [name = "", member, field] = path;
    const isItem = member === EACH_ITEM;
    if (isItem && field === undefined) continue;
    if (member) types.set(name, isItem ? ":object[]" : ":object");
    else types.set(name, types.get(name) || (isList ? ":string[]" : ""));
  }
  return [...types].map(([name, type]) => name + type);
}

function parseField(field: string): [string, JsonObject] {
  const [, name, optional, type = "string", list] =
    /^([^?:\s]+)(\?)?(?::(\w+)(\[\])?)?$/.exec(field) ?? [];
  if (name === undefined || !TYPES.includes(type)) {
    fail({
      code: "invalid-field",
      message: `--input "${field}" is not a name and a type.`,
      fix: `Write name, name:integer, name:string[] or, if optional, name?:string. The types are ${TYPES.join(", ")}.`,
    });
  }
  const schema = list ? { type: "array", items: { type } } : { type };
  return [name, optional ? { ...schema, optional: true } : schema];
}
