// What a handler takes from the request by itself or through Spring Data, and no signature shows.

import type { JsonObject } from "../../../base/json.js";
import { usualPagingRoleOf } from "../../../wire/paging-fields.js";
import type { SpringSettings } from "../build/settings.js";
import { named } from "../model/annotations.js";
import { mentions } from "../model/body.js";
import { ancestryOf, lastName, parsedBody } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import type { BoundField } from "../schemas/binder-schemas.js";
import { FILE_SCHEMA } from "../schemas/values.js";
import type { JavaClass, MethodBody, MethodCall } from "../syntax.js";
import type { Describers, HandlerMethod, HandlerParameter, Input } from "./types.js";

const REQUEST = /^(?:req|\w*[rR]equest|ServletUtils)$/;
const RAW_BODY = /(?:^|\.)(?:req|\w*[rR]equest)\.(?:getInputStream|getReader|inputStream|reader)$/;
const STARTS_PAGING = /Page(?:Helper|Method)\.(?:start|offset)Page$/;

/** A method's parsed code, and the class in which its names are looked up. */
interface Code {
  scope: JavaClass;
  body: MethodBody | undefined;
}

/** `declared` is what the signature binds. A body is inferred only where that has none. */
export function inputsReadBy(
  handler: HandlerMethod,
  declared: Input[],
  mayHaveBody: boolean,
  describers: Describers,
): Input[] {
  const code = codeOf(handler);
  const parameters = keysRead(code, /^getParameter/)
    .filter(({ call }) => isOnRequest(call))
    .map(({ call, key }) => ({
      name: key,
      schema: call.name.endsWith("Values")
        ? { type: "array", items: { type: "string" } }
        : { type: "string" },
      required: false,
    }));
  const query = [...pagingOf(handler, code, describers), ...parameters].map((field): Input => ({
    ...field,
    source: "query",
  }));
  const hasBody = declared.some(({ source }) => source === "body" || source === "part");
  return mayHaveBody && !hasBody ? [...query, ...bodyReadIn(code, handler)] : query;
}

/** A `startPage()` is taken for RuoYi's, unless its own code shows other names. */
function pagingOf(handler: HandlerMethod, code: Code[], describers: Describers): BoundField[] {
  const assumed = ruoYiPagingIn(callsIn(code));
  const found = pagingReadBelow(handler, describers);
  if (!found && assumed.length === 0) {
    describers.application.classpath.warn({
      code: "java-hidden-paging",
      message: `${handler.controller.name}.${handler.name} pages its result, and the source does not show which parameters choose the page. A call gives only the first.`,
      fix: "Add them under the tool's args in mcp.yaml, as in `pageNum: { in: query, type: integer, optional: true }`.",
      location: handler.location,
    });
  }
  const isRuoYi = found?.every(({ name }) => assumed.some((each) => each.name === name)) ?? true;
  return isRuoYi ? assumed : (found ?? []);
}

/** The handler's body, and those of the helpers that it calls in its class and superclasses. */
function codeOf({ controller, callee, body }: HandlerMethod): Code[] {
  const called = (body?.everyCall ?? [])
    .filter(({ target }) => !target || (target.kind === "name" && target.name === "super"))
    .map(({ name }) => name);
  const helpers = ancestryOf(controller).flatMap((scope) =>
    scope.methods
      .filter(({ name }) => called.includes(name))
      .map((method) => ({ scope, body: parsedBody(scope, method) })),
  );
  return [{ scope: callee.owner.declaration, body }, ...helpers];
}

function callsIn(code: Code[]): MethodCall[] {
  return code.flatMap(({ body }) => body?.everyCall ?? []);
}

/** The calls of that name whose first argument is a constant text, with that text. */
function keysRead(code: Code[], name: RegExp): { call: MethodCall; key: string }[] {
  return code.flatMap(({ scope, body }) =>
    (body?.everyCall ?? []).flatMap((call) => {
      const key = name.test(call.name) && call.args[0] && evaluate(call.args[0], scope);
      return typeof key === "string" && key !== "" ? { call, key } : [];
    }),
  );
}

function isOnRequest({ target }: MethodCall): boolean {
  return (
    (target?.kind === "name" || target?.kind === "call") && REQUEST.test(lastName(target.name))
  );
}

function bodyReadIn(code: Code[], { parameters }: HandlerMethod): Input[] {
  const holds = (word: RegExp): boolean => code.some(({ body }) => mentions(body, word));
  const onRequest = callsIn(code).filter(isOnRequest);
  const multipart = /^Multipart\w*Request$/;
  const isMultipart = parameters.some(({ type }) => multipart.test(type.name)) || holds(multipart);
  const parts = keysRead(code, /^getFiles?$/).filter(
    ({ call }) => isMultipart || isOnRequest(call),
  );
  if (parts.length > 0)
    return parts.map(({ call, key }) => filePart(key, call.name === "getFiles"));
  // These take the files whatever their parts are called.
  const takesAny = ({ name }: MethodCall): boolean =>
    /^get(?:(?:Multi)?FileMap|FileNames)$/.test(name);
  if ((isMultipart ? callsIn(code) : onRequest).some(takesAny)) return [filePart("file", false)];
  if (!holds(RAW_BODY) && !onRequest.some(({ name }) => /^get(?:InputStream|Reader)$/.test(name)))
    return [];
  const schema = { type: "string", description: "The raw body, which the handler parses itself." };
  return [{ name: "", source: "body", schema, required: false, mediaType: "text/plain" }];
}

function filePart(name: string, isList: boolean): Input {
  const schema = isList ? { type: "array", items: { ...FILE_SCHEMA } } : { ...FILE_SCHEMA };
  return { name, source: "part", schema, required: true };
}

/**
 * The paging parameters that the code below a handler takes from the request by itself.
 * `undefined` means that it pages, and that the code which names them is not here.
 */
function pagingReadBelow(
  handler: HandlerMethod,
  { effects }: Describers,
): BoundField[] | undefined {
  const code = effects
    .readersFrom(handler.callee)
    .map(({ callee, body }) => ({ scope: callee.owner.declaration, body }));
  const startsUnseen = code.some(({ body }) =>
    body.everyCall.some((call) => isUnqualifiedCall(call, "startPage")),
  );
  if (!startsUnseen && !code.some(({ body }) => mentions(body, STARTS_PAGING))) return [];

  const names = new Set(keysRead(code, /^getParameter/).map(({ key }) => key));
  const fields = [...names].flatMap((name) => pagingField(name) ?? []);
  return fields.length === 0 && startsUnseen ? undefined : fields;
}

function optional(name: string, schema: JsonObject): BoundField {
  return { name, schema, required: false };
}

/** What Spring Data reads for a `Pageable` or a `Sort`. */
export function springDataFields(
  { annotations }: HandlerParameter,
  paged: boolean,
  settings: SpringSettings,
): BoundField[] {
  const setting = (name: string): string | undefined => settings.get(`spring.data.web.${name}`);
  const qualifier = named(annotations, "Qualifier")?.string("value");
  const scoped = qualifier ? `${qualifier}_` : "";
  const prefix = `${setting("pageable.prefix") ?? ""}${scoped}`;
  const sort = optional(scoped + (setting("sort.sort-parameter") ?? "sort"), {
    type: "array",
    items: { type: "string" },
    description: "Each is a property, or `property,desc`.",
  });
  if (!paged) return [sort];

  const first = setting("pageable.one-indexed-parameters") === "true" ? 1 : 0;
  const defaults = named(annotations, "PageableDefault");
  const size = defaults
    ? (defaults.number("size") ?? defaults.number("value") ?? 10)
    : Number(setting("pageable.default-page-size")) || 20;
  return [
    optional(prefix + (setting("pageable.page-parameter") ?? "page"), {
      type: "integer",
      minimum: first,
      default: first,
      description: `Page number, from ${first}.`,
    }),
    optional(prefix + (setting("pageable.size-parameter") ?? "size"), {
      type: "integer",
      minimum: 1,
      maximum: Number(setting("pageable.max-page-size")) || 2000,
      default: size,
      description: "Items on a page.",
    }),
    sort,
  ];
}

const SIZE = { type: "integer", minimum: 1, description: "Items on a page." };
const BY_ROLE: Record<string, JsonObject> = {
  page: { type: "integer", minimum: 1, description: "Page number, from 1." },
  size: SIZE,
  limit: SIZE,
  offset: { type: "integer", minimum: 0, description: "How many items to skip." },
};
const SORTING: [names: RegExp, schema: JsonObject][] = [
  [
    /^(?:orderBy(?:Column)?|sort(?:By|Field)?|column)$/,
    { type: "string", description: "The property to sort by." },
  ],
  [/^isAsc$/, { type: "string", enum: ["asc", "desc"], description: "The direction of the sort." }],
  [/^(?:order|sortOrder)$/, { type: "string", description: "The order of the sort." }],
];
const RUOYI_DEFAULTS = new Map([
  ["pageNum", 1],
  ["pageSize", 10],
]);

/** A parameter that code reads from the request, if its name is one for paging or sorting. */
function pagingField(name: string): BoundField | undefined {
  const schema =
    BY_ROLE[usualPagingRoleOf(name) ?? ""] ?? SORTING.find(([names]) => names.test(name))?.[1];
  return schema && optional(name, { ...schema });
}

/** The parameters that RuoYi's `startPage()` takes from the request. */
function ruoYiPagingIn(calls: MethodCall[]): BoundField[] {
  const [pages, sorts] = ["startPage", "startOrderBy"].map((name) =>
    calls.some((call) => isUnqualifiedCall(call, name)),
  );
  const names = [
    ...(pages ? RUOYI_DEFAULTS.keys() : []),
    ...(pages || sorts ? ["orderByColumn", "isAsc"] : []),
  ];
  return names.map((name) =>
    optional(name, { ...pagingField(name)?.schema, default: RUOYI_DEFAULTS.get(name) }),
  );
}

/** RuoYi's `startPage()` takes no arguments. PageHelper's own is handed values from the signature. */
function isUnqualifiedCall(call: MethodCall, name: string): boolean {
  return call.name === name && call.args.length === 0;
}
