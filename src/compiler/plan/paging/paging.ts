import type { ApiOperation, StatedPaging } from "../../api/api.js";
import { mediaKind } from "../../api/media-type.js";
import type { Schema } from "../../api/schema/schema.js";
import {
  type ArgumentPath,
  IN_HEADER,
  IN_LAST_ITEM,
  type Paging,
} from "../../../contract/paging.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Slot } from "../arguments/slots.js";
import { findMissing } from "../capabilities/reply.js";
import type { EntryScope } from "../context.js";
import { isClearWrite } from "../effects/effects.js";
import { detectPaging } from "./detect.js";
import { type RequestField, requestFields, firstOf, rolesOf, sizeToAsk } from "./roles.js";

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

  const named = argumentAt("argument");
  const by = own.by ?? stated.by ?? wayOf(named, own.next, roles) ?? detected?.by;
  const usual =
    by === "link" ? undefined : by && (roles[by] ?? (by === "cursor" ? roles.after : undefined));
  const inherited = by === detected?.by ? detected : undefined;
  const argument = named ?? inherited?.argument ?? usual;
  if (by ? by !== "link" && !argument : !detected) {
    if (setting && !scope.hasErrors) reportIncomplete(scope, by);
    return undefined;
  }

  const isCounted = by === "page" || by === "offset";
  const size =
    argumentAt("sizeArgument") ?? (isCounted || roles.isSizeSure ? roles.size : undefined);
  if (own.size !== undefined && !size) {
    const message = "`size` is sent in an argument, and none is known to take it.";
    scope.error({
      at: ["paging", "size"],
      code: "incomplete-paging",
      message,
      fix: "Add `sizeArgument`.",
    });
  }
  checkPaths(scope, own, reply);
  const first = isCounted && argument ? firstOf(argument) : undefined;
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
  roles: ReturnType<typeof rolesOf>,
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

function reportIncomplete(scope: EntryScope, by: string | undefined): void {
  scope.error({
    at: ["paging"],
    code: "incomplete-paging",
    message: by ? `no argument is known to take the ${by}.` : "the way of paging is not known.",
    fix: by ? "Add `argument`." : "Add `by`: page, offset, cursor or link.",
  });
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
    if (!missing) continue;
    scope.warn({
      at: ["paging", key],
      code: "unknown-paging-path",
      message: `paging names "${path}", but the reply is not known to have "${missing.key}".`,
      fix: suggest(missing.key, missing.known),
    });
  }
}
