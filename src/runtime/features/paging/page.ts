import { isFields, own, valueAt } from "../../../base/fields.js";
import type { Paging } from "../../../contract/operation.js";
import {
  IN_HEADER,
  IN_LAST_ITEM,
  type ReplyField,
  aboutPage,
  fieldsIn,
  findCursor,
  findList,
  headerField,
  isAboutRecord,
  isCount,
  isNext,
  isNextUrl,
  isOutcome,
  isPageSize,
  isTotal,
  isTotalPages,
  nameOf,
  pathOf,
  plainName,
  saysMore,
  saysNoMore,
  saysPartial,
} from "../../../wire/paging-fields.js";
import type { Reply } from "../../upstream/types.js";

/** What one reply says about the list that it is part of. */
export interface Page {
  reply: Reply;
  /** The reply's JSON. */
  body: unknown;
  /** The keys that lead to the list. Absent when the reply has none. */
  at?: string[];
  items: unknown[];
  /** Whether the list is there as null, which is how Go writes an empty one. */
  isNull: boolean;
  /** The fields that may describe the page. */
  about: ReplyField[];
  /** Whether the list is a field of one record, whose `total` or `next` may mean something else. */
  isInRecord: boolean;
  total?: number;
  /** In place of the total, when the API stopped counting there. */
  atLeast?: number;
  totalPages?: number;
  /** The size of a page, as the reply reports it. */
  size?: number;
  /** Whether another page follows, where the reply says so in a flag or by an empty `next`. */
  more?: boolean;
  /** The next value of the paging argument. */
  cursor?: unknown;
  /** The number or offset of the next page, where the reply names one. */
  nextNumber?: number;
  url?: string;
  /** The value that the reply reports for the paging argument. */
  echo?: number;
  /** The field in which the API says that it left something out. */
  partialBy?: string;
  /** The fields that say how the call went, such as `errcode`, as text. */
  outcome: Map<string, string>;
}

const URL_START = /^(?:https?:\/\/|\/[^=]*\?|\?)/i;
const LINK = /<([^>]*)>([^<]*)/g;
const NEXT_RELATION = /;\s*rel\s*=\s*(?:"(?:[^"]* )?next(?: [^"]*)?"|next\b)/i;

/** `known` is where an earlier page had its list, which a later page cannot move. */
export function readPage(reply: Reply, paging: Paging, known?: string[]): Page {
  const body = reply.kind === "json" ? reply.value : undefined;
  const fields = fieldsIn(body);
  const likely = findList(fields, known?.join(".") ?? paging.items);
  const list = !known || (likely && pathOf(likely) === known.join(".")) ? likely : undefined;
  const items = Array.isArray(list?.value) ? list.value : [];
  const headers = Object.entries(reply.headers).map(([name, value]) => headerField(name, value));
  const about = aboutPage([...fields, ...headers], list?.keys ?? known ?? []);

  const stated = (path: string | undefined): unknown => {
    if (path === undefined) return undefined;
    const inBody = valueAt(body, path);
    if (inBody !== undefined) return inBody;
    if (path.startsWith(IN_LAST_ITEM))
      return valueAt(items.at(-1), path.slice(IN_LAST_ITEM.length));
    const header = path.startsWith(IN_HEADER) ? path.slice(IN_HEADER.length) : "";
    return own(reply.headers, header.toLowerCase());
  };
  const found = <Value>(
    test: (field: ReplyField) => boolean,
    read: (value: unknown) => Value | undefined,
  ): Value | undefined => about.filter(test).flatMap(({ value }) => read(value) ?? [])[0];
  const named = (name: string) => (field: ReplyField) => nameOf(field) === name;

  const argument = plainName([paging.argument ?? ""].flat().at(-1) ?? "");
  const usual = paging.by === "cursor" ? findCursor(about, argument) : undefined;
  const next = stated(paging.next) ?? usual?.value;
  const url =
    urlOf(paging.by === "link" ? next : undefined) ??
    nextInLink(reply.headers.link) ??
    found(isNextUrl, urlOf) ??
    found(isNext, (value) => (URL_START.test(String(value)) ? urlOf(value) : undefined)) ??
    nextInLinks(fields);
  // A link is the API's own word, so it outranks our guess that the last item's id is the cursor.
  const isOutranked = url !== undefined && paging.next?.startsWith(IN_LAST_ITEM);
  const cursor = paging.by === "cursor" && !isEnd(next) && !isOutranked ? next : undefined;

  const nextNumber =
    found(named(`next${argument}`), countOf) ??
    (paging.by === "offset" ? undefined : found(isNext, countOf)) ??
    countOf(argumentIn(url, paging));

  const isLast = found(saysNoMore, booleanOf);
  const hasSaidEnd =
    /\brel\s*=\s*"?(?:prev|first|last)/i.test(reply.headers.link ?? "") ||
    about.some((field) => (isNext(field) || isNextUrl(field)) && isEnd(field.value)) ||
    (usual !== undefined && isEnd(usual.value));
  // A token that no argument is known to take still shows that the list goes on.
  const token = paging.by === undefined ? findCursor(about.filter(isToken), "") : undefined;
  const count = found(isCount, countOf);
  const total =
    countOf(stated(paging.total)) ??
    found(isTotal, countOf) ??
    countOf(/\/(\d+)$/.exec(reply.headers["content-range"] ?? "")?.[1]) ??
    (count !== undefined && count > items.length ? count : undefined);
  const isFloor = found(named("relation"), String) === "gte";
  // Some APIs give 0 when they were told not to count, and others past the end.
  const counted = (value?: number): number | undefined =>
    value === 0 && (items.length > 0 || known) ? undefined : value;
  return {
    reply,
    body,
    at: list?.keys,
    items,
    isNull: list?.value === null || reply.status === 204,
    about,
    isInRecord: isAboutRecord(about) || isSumOf(items, total),
    total: isFloor ? undefined : counted(total),
    atLeast: isFloor ? total : undefined,
    totalPages: counted(found(isTotalPages, countOf)),
    size: found(isPageSize, countOf) || undefined,
    more:
      booleanOf(stated(paging.more)) ??
      found(saysMore, booleanOf) ??
      (isLast === undefined ? undefined : !isLast) ??
      (token && url === undefined ? !isEnd(token.value) : undefined) ??
      (hasSaidEnd && (url ?? cursor) === undefined ? false : undefined),
    cursor,
    nextNumber: paging.by === "cursor" || paging.by === "link" ? undefined : nextNumber,
    url,
    echo: found(named(argument), countOf),
    partialBy: partialBy(body, about, list, (url ?? cursor) !== undefined),
    outcome: new Map(about.filter(isOutcome).map((it) => [pathOf(it), JSON.stringify(it.value)])),
  };
}

/** The value that a link gives to the paging argument. */
export const argumentIn = (link: string | undefined, { argument }: Paging): string | null =>
  new URLSearchParams(/\?([^#]*)/.exec(link ?? "")?.[1]).get(String(argument));

export const saidPartial = (field: string): string =>
  `The API says in \`${field}\` that it left something out.`;

const isToken = (field: ReplyField): boolean =>
  /^x?next(?:page)?(?:token|cursor|marker)$|^lastevaluatedkey$/.test(nameOf(field));

/** A cart's total is the sum of a column, and no count of rows. */
function isSumOf(items: unknown[], total = 0): boolean {
  const [first] = items;
  if (total <= items.length || !isFields(first)) return false;
  const sum = (name: string): number =>
    items.reduce((so: number, item) => so + Number(valueAt(item, name)), 0);
  return Object.keys(first).some((name) => /price|amount|total/i.test(name) && sum(name) === total);
}

function partialBy(
  body: unknown,
  about: ReplyField[],
  list: ReplyField | undefined,
  goesOn: boolean,
): string | undefined {
  if (Number(valueAt(body, "_shards.failed")) > 0) return "_shards.failed";
  // Beside a cursor, these only mean that another page follows.
  const meansMore = (field: ReplyField): boolean =>
    goesOn && /(?:truncated|[^n]complete|^complete)$/i.test(pathOf(field));
  const field = about.find((each) => each !== list && saysPartial(each) && !meansMore(each));
  return field && pathOf(field);
}

/** The values that APIs give for a cursor when there is no next page. */
function isEnd(value: unknown): boolean {
  if (typeof value === "object") return Object.keys(value ?? {}).length === 0;
  return !value || value === "0" || value === -1 || value === "-1" || value === "null";
}

function urlOf(value: unknown): string | undefined {
  return typeof value === "string" && !isEnd(value) ? value : undefined;
}

function countOf(value: unknown): number | undefined {
  const isWritten = typeof value === "string" || typeof value === "number";
  return isWritten && /^\d{1,15}$/.test(String(value)) ? Number(value) : undefined;
}

function booleanOf(value: unknown): boolean | undefined {
  if (/^(?:true|1|y|yes)$/i.test(String(value))) return true;
  return /^(?:false|0|n|no)$/i.test(String(value)) ? false : undefined;
}

function nextInLink(header = ""): string | undefined {
  return [...header.matchAll(LINK)].find(([, , rest = ""]) => NEXT_RELATION.test(rest))?.[1];
}

/** Spring HATEOAS and FHIR list their links as `{ rel, href }` and `{ relation, url }`. */
function nextInLinks(fields: ReplyField[]): string | undefined {
  const next = fields
    .filter(({ keys }) => keys.length === 1 && /^_?links?$/.test(keys[0] ?? ""))
    .flatMap(({ value }) => value)
    .filter(isFields)
    .find((link) => (link.rel ?? link.relation) === "next");
  return urlOf(next?.href ?? next?.url);
}
