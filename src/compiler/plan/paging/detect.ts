import { objectView } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { IN_LAST_ITEM, type Paging } from "../../../contract/paging.js";
import {
  aboutPage,
  findCursor,
  isNext,
  isNextUrl,
  likelyLists,
  pathOf,
  plainName,
  type ReplyField,
} from "../../../wire/paging-fields.js";
import { replyFields, type RequestField, type Roles } from "./roles.js";

export interface Detected extends Pick<Paging, "by" | "items" | "next"> {
  argument?: RequestField;
}

export interface Evidence {
  request: readonly RequestField[];
  roles: Roles;
  /** After the envelope. */
  reply: Schema | undefined;
  headers: readonly string[];
  /** Whether a reply that is not described may be taken for a list. */
  isRead: boolean;
  schemas: NamedSchemas;
}

/** How an operation pages, from its arguments and the shape of its reply. */
export function detectPaging(evidence: Evidence): Detected | undefined {
  const { reply, roles, headers, isRead, schemas } = evidence;
  const fields = reply ? replyFields(reply, schemas) : [];
  const [list, rival] = likelyLists(fields);
  const isOpaque = !reply || fields.some(({ kind, keys }) => kind === "other" && keys.length < 3);
  // Many specs give an item's schema for a list of them.
  const isSurelyPaged = Boolean((roles.page ?? roles.offset) && roles.isSizeSure);
  if (!list && !(isRead && (isOpaque || isSurelyPaged))) return undefined;

  const about = aboutPage(
    [...fields, ...headers.map((name): ReplyField => ({ keys: ["header", name], kind: "string" }))],
    list?.keys ?? [],
  );
  const { schema } = fields.find((field) => field === list) ?? {};
  const item = schema?.kind === "array" ? objectView(schema.items, "reply", schemas) : undefined;
  const lacksId = item?.exact && item.object.properties.every(({ name }) => name !== "id");
  const way = chooseWay(evidence, about, !lacksId);
  // A list that can only be limited has no next page, and may still be cut short.
  if (!way && !(isRead && roles.isSizeSure)) return undefined;
  return { ...way, items: list && !rival ? pathOf(list) : undefined };
}

function chooseWay(
  { request, roles, headers }: Evidence,
  about: readonly ReplyField[],
  mayHaveId: boolean,
): Detected | undefined {
  const { page, offset, after } = roles;
  const url = about.find(isNextUrl);
  // Any argument is a cursor if the reply offers its next value, as `nextToken` does for `token`.
  const offered = new Set(about.map(({ keys }) => plainName(keys.at(-1) ?? "")));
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
function takesId({ names, description }: RequestField, { size }: Roles): boolean {
  const isClear = names.some((name) => /id$|start/.test(name)) || /\bid\b/i.test(description);
  return isClear || (size !== undefined && names.includes("after"));
}
