import type { ArgumentPath, Paging } from "../../../contract/operation.js";
import {
  IN_HEADER,
  IN_LAST_ITEM,
  aboutPage,
  findCursor,
  headerField,
  isNext,
  isNextUrl,
  likelyLists,
  nameOf,
  pathOf,
  type ReplyField,
} from "../../../wire/paging-fields.js";
import type { ApiOperation, StatedPaging } from "../../api/api.js";
import { mediaKind } from "../../api/media-type.js";
import { objectView, resolve } from "../../api/schema/inspect.js";
import type { Schema, NamedSchemas } from "../../api/schema/schema.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Slot } from "../arguments/slots.js";
import { findMissing, warnOfField } from "../reply.js";
import type { EntryScope } from "../context.js";
import { isClearWrite } from "../effects/effects.js";
import {
  type RequestField,
  requestFields,
  firstPageOf,
  rolesOf,
  sizeToAsk,
  replyFields,
  type PagingRoles,
} from "./roles.js";

export interface Pageable {
  source: ApiOperation;
  /** Those that are arguments. */
  slots: readonly Slot[];
  /** After the envelope. */
  reply: Schema | undefined;
  /** The envelope's field that holds the reply. */
  data: string | undefined;
  isRead: boolean;
}

/** An operation's paging: the manifest's word, then the spec's, then what its names and shapes show. */
export function planPaging(
  scope: EntryScope,
  setting: ToolEntry["paging"],
  operation: Pageable,
): Paging | false | undefined {
  if (setting === false) return false;
  const { source, slots, reply, isRead } = operation;
  const { mediaTypes, headers = [] } = source.reply;
  const mayBeJson =
    mediaTypes.length === 0 || mediaTypes.some((it) => it === "*/*" || mediaKind(it) === "json");
  const mayBeQuery = source.method === "POST" && !isClearWrite(source);
  if (!setting && !(mayBeJson && (isRead || mayBeQuery))) return undefined;

  const { schemas } = scope.planning;
  const request = requestFields(slots, schemas);
  const roles = rolesOf(request);
  const detected = detectPaging({ request, roles, reply, headers, isRead, schemas });
  const stated = inArguments(source.paging ?? {}, request, operation, scope);
  const own = setting ?? {};
  const argumentAt = (key: "argument" | "sizeArgument"): RequestField | undefined =>
    own[key] === undefined ? stated[key] : findArgument(scope, key, own[key], request);

  const incomplete = (at: string[], message: string, fix: string): undefined =>
    void scope.error({ at, code: "incomplete-paging", message, fix });

  const named = argumentAt("argument");
  const by = own.by ?? stated.by ?? wayOf(named, own.next, roles) ?? detected?.by;
  const usual =
    by === "link" ? undefined : by && (roles[by] ?? (by === "cursor" ? roles.after : undefined));
  const inherited = by === detected?.by ? detected : undefined;
  const argument = named ?? inherited?.argument ?? usual;
  if (by ? by !== "link" && !argument : !detected) {
    if (!setting || scope.hasErrors) return undefined;
    return by
      ? incomplete(["paging"], `no argument is known to take the ${by}.`, "Add `argument`.")
      : incomplete(
          ["paging"],
          "the way of paging is not known.",
          "Add `by`: page, offset, cursor or link.",
        );
  }

  const isCounted = by === "page" || by === "offset";
  const size =
    argumentAt("sizeArgument") ?? (isCounted || roles.isSizeSure ? roles.size : undefined);
  if (own.size !== undefined && !size) {
    const message = "`size` is sent in an argument, and none is known to take it.";
    incomplete(["paging", "size"], message, "Add `sizeArgument`.");
  }
  checkPaths(scope, own, reply);
  const first = isCounted && argument ? firstPageOf(argument) : undefined;
  return {
    by,
    argument: argument && pathTo(argument),
    first: own.first ?? (by === "offset" && first === 0 ? undefined : first),
    sizeArgument: size && pathTo(size),
    size: own.size ?? (size && sizeToAsk(size)),
    defaultSize: Number(size?.schema.default) > 0 ? Number(size?.schema.default) : undefined,
    items: own.items ?? stated.items ?? detected?.items,
    next: own.next ?? (by === stated.by ? stated.next : undefined) ?? inherited?.next,
    total: own.total,
    more: own.more ?? stated.more,
  };
}

/** The reply headers that paging reads by name. */
export function pagingHeaders(paging: Paging | false | undefined): string[] {
  const { next, total, more } = paging || {};
  return [next, total, more].flatMap((path) =>
    path?.startsWith(IN_HEADER) ? path.slice(IN_HEADER.length).toLowerCase() : [],
  );
}

function pathTo({ keys }: RequestField): ArgumentPath {
  return keys.length > 1 ? keys : keys.join();
}

/** The way that an argument implies, when only the argument is stated. */
function wayOf(
  argument: RequestField | undefined,
  next: string | undefined,
  roles: PagingRoles,
): Paging["by"] | undefined {
  if (!argument) return undefined;
  if (next !== undefined) return "cursor";
  return (["page", "offset", "cursor"] as const).find((by) => roles[by] === argument);
}

/** A spec names arguments as they are upstream, and knows nothing of the envelope being taken off. */
function inArguments(
  stated: StatedPaging,
  request: readonly RequestField[],
  { reply, data }: Pageable,
  { planning }: EntryScope,
): Omit<StatedPaging, "argument" | "sizeArgument"> &
  Partial<Record<"argument" | "sizeArgument", RequestField>> {
  const field = (name?: string): RequestField | undefined =>
    request.find(({ wireName }) => wireName === name) ??
    request.find(({ keys }) => keys.at(-1) === name);
  const inner = (path?: string): string | undefined => {
    const [key, ...rest] = path?.split(".") ?? [];
    const isGone = key === data && key && reply && findMissing(reply, [key], planning.schemas);
    return isGone ? rest.join(".") : path;
  };
  return {
    by: stated.by,
    argument: field(stated.argument),
    sizeArgument: field(stated.sizeArgument),
    items: inner(stated.items),
    next: inner(stated.next),
    more: inner(stated.more),
  };
}

function findArgument(
  scope: EntryScope,
  key: string,
  path: string,
  request: readonly RequestField[],
): RequestField | undefined {
  const known = request.map(({ keys }) => keys.join("."));
  const found = request[known.indexOf(path)];
  if (!found) {
    scope.error({
      at: ["paging", key],
      code: "unknown-argument",
      message: `paging names "${path}", which is not an argument.`,
      fix: suggest(path, known) ?? `If the spec leaves it out, add it under \`args\` with \`in\`.`,
    });
  }
  return found;
}

/** A wrong path would end the paging early. Specs can be wrong too, so it is kept. */
function checkPaths(
  scope: EntryScope,
  own: Partial<Record<"items" | "next" | "total" | "more", string>>,
  reply?: Schema,
): void {
  for (const key of ["items", "next", "total", "more"] as const) {
    const path = own[key];
    if (!path || !reply || path.startsWith(IN_HEADER) || path.startsWith(IN_LAST_ITEM)) continue;
    const { schemas } = scope.planning;
    const missing =
      findMissing(reply, [path], schemas) && findMissing(reply, path.split("."), schemas);
    warnOfField(scope, ["paging", key], path, missing);
  }
}

interface Detected extends Pick<Paging, "by" | "items" | "next"> {
  argument?: RequestField;
}

interface Clues extends Pick<Pageable, "reply" | "isRead"> {
  request: readonly RequestField[];
  roles: PagingRoles;
  headers: readonly string[];
  schemas: NamedSchemas;
}

/** How an operation pages, from its arguments and the shape of its reply. */
function detectPaging(clues: Clues): Detected | undefined {
  const { reply, roles, headers, isRead, schemas } = clues;
  const fields = reply ? replyFields(resolve(reply, schemas), schemas) : [];
  const [list, rival] = likelyLists(fields);
  const isOpaque = !reply || fields.some(({ kind, keys }) => kind === "other" && keys.length < 3);
  // Many specs give an item's schema for a list of them.
  const isSurelyPaged = Boolean((roles.page ?? roles.offset) && roles.isSizeSure);
  if (!list && !(isRead && (isOpaque || isSurelyPaged))) return undefined;

  const inHeaders = headers.map((name) => headerField(name));
  const about = aboutPage([...fields, ...inHeaders], list?.keys ?? []);
  const { schema } = fields.find((field) => field === list) ?? {};
  const item = schema?.kind === "array" ? objectView(schema.items, "reply", schemas) : undefined;
  const lacksId = item?.exact && item.object.properties.every(({ name }) => name !== "id");
  const way = chooseWay(clues, about, !lacksId);
  // A list that can only be limited has no next page, and may still be cut short.
  if (!way && !(isRead && roles.isSizeSure)) return undefined;
  return { ...way, items: list && !rival ? pathOf(list) : undefined };
}

function chooseWay(
  { request, roles, headers }: Clues,
  about: readonly ReplyField[],
  mayHaveId: boolean,
): Detected | undefined {
  const { page, offset, after } = roles;
  const url = about.find(isNextUrl);
  // Any argument is a cursor if the reply offers its next value, as `nextToken` does for `token`.
  const offered = new Set(about.map(nameOf));
  const answered = request.find(({ names }) => names.some((name) => offered.has(`next${name}`)));
  const cursor = roles.cursor ?? after ?? answered;
  const source = cursor && findCursor(about, cursor.names.at(-1) ?? "");

  for (const [by, argument] of [
    ["page", page],
    ["offset", offset],
  ] as const) {
    if (!argument || (argument.schema.deprecated && cursor)) continue;
    // Stripe's `page` and Airtable's `offset` are tokens.
    const token = argument.schema.kind === "string" && findCursor(about, by);
    const isToken = token && token.kind === "string" && (by === "offset" || isNext(token));
    if (isToken && !url) return { by: "cursor", argument, next: pathOf(token) };
    if (argument === roles.cursor) break;
    if (
      argument.schema.kind === "string" &&
      /\b(?:token|cursor|opaque)\b/i.test(argument.description)
    )
      return { by: "cursor", argument };
    // An OData service may ignore `$skip`, and its link is always right.
    if (url && argument.wireName === "$skip") break;
    return { by, argument };
  }
  if (source) return { by: "cursor", argument: cursor, next: pathOf(source) };
  const link = url ?? about.find((field) => isNext(field) && field.kind !== "number");
  if (link) return { by: "link", next: pathOf(link) };
  if (headers.includes("link") || /\blink header/i.test(cursor?.description ?? ""))
    return { by: "link", argument: cursor };
  if (after && (!roles.cursor || roles.cursor === after) && mayHaveId && takesId(after, roles))
    return { by: "cursor", argument: after, next: `${IN_LAST_ITEM}id` };
  return roles.cursor && { by: "cursor", argument: roles.cursor };
}

/** A bare `since` or `after` may be a time that the spec does not describe. */
function takesId({ names, description }: RequestField, { size }: PagingRoles): boolean {
  const isClear = names.some((name) => /id$|start/.test(name)) || /\bid\b/i.test(description);
  return isClear || (size !== undefined && names.includes("after"));
}
