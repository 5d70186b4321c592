import { type Fields, isFields, own, valueAt } from "../../../base/fields.js";
import { IN_HEADER, IN_LAST_ITEM, type Paging } from "../../../contract/paging.js";
import {
  MAX_FIELD_DEPTH,
  type ReplyField,
  aboutPage,
  findCursor,
  isCount,
  isNext,
  isNextUrl,
  isTotal,
  isTotalPages,
  likelyLists,
  pathOf,
  plainName,
  saysMore,
  saysNoMore,
} from "../../../wire/paging-fields.js";
import type { Reply } from "../../upstream/types.js";

/** What one reply says about the list that it is part of. */
export interface Page {
  reply: Reply;
  /** The keys that lead to the list. Absent when the reply has none. */
  at?: string[];
  items: unknown[];
  total?: number;
  totalPages?: number;
  /** Whether another page follows, where the reply says. */
  more?: boolean;
  cursor?: unknown;
  url?: string;
  /** The value that the reply reports for the paging argument. */
  echo?: number;
}

type Field = ReplyField & { value: unknown };

/** A reply that is a large map is not searched to its end. */
const MAX_FIELDS = 1000;
const URL_START = /^(?:https?:\/\/|\/[^=]*\?|\?)/i;
const LINK = /<([^>]*)>([^<]*)/g;
const NEXT_RELATION = /;\s*rel\s*=\s*(?:"(?:[^"]* )?next(?: [^"]*)?"|next\b)/i;

/** `known` is where an earlier page had its list. */
export function readPage(reply: Reply, paging: Partial<Paging>, known?: string[]): Page {
  const body = reply.kind === "json" ? reply.value : undefined;
  const fields = fieldsOf(body);
  const list = findList(fields, known?.join(".") ?? paging.items, known !== undefined);
  const at = list?.keys ?? known;
  const items = Array.isArray(list?.value) ? list.value : [];
  const headers = Object.entries(reply.headers).map(([name, value]): Field => ({
    keys: ["header", name],
    kind: "string",
    value,
  }));
  const about = aboutPage([...fields, ...headers], at ?? []) as Field[];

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
    test: (field: Field) => boolean,
    read: (value: unknown) => Value | undefined,
  ): Value | undefined => about.filter(test).flatMap(({ value }) => read(value) ?? [])[0];

  const argument = [paging.argument ?? ""].flat().at(-1) ?? "";
  const usual = paging.by === "cursor" ? (findCursor(about, argument) as Field) : undefined;
  const next = stated(paging.next) ?? usual?.value;
  const url =
    urlOf(paging.by === "link" ? next : undefined) ??
    nextInLink(reply.headers.link) ??
    found(isNextUrl, urlOf) ??
    found(isNext, (value) => (URL_START.test(String(value)) ? urlOf(value) : undefined)) ??
    nextInLinks(fields);
  // The last item's id is our inference, and a link is the API's own word.
  const isOutranked = url !== undefined && paging.next?.startsWith(IN_LAST_ITEM);
  const cursor = paging.by === "cursor" && !isEnd(next) && !isOutranked ? next : undefined;

  const isLast = found((field) => saysNoMore(field) && field.kind === "boolean", booleanOf);
  const hasSaidEnd =
    /\brel\s*=\s*"?(?:prev|first|last)/i.test(reply.headers.link ?? "") ||
    about.some((field) => (isNext(field) || isNextUrl(field)) && isEnd(field.value)) ||
    (usual !== undefined && isEnd(usual.value));
  const count = found(isCount, countOf);
  return {
    reply,
    at,
    items,
    total:
      countOf(stated(paging.total)) ??
      found(isTotal, countOf) ??
      countOf(/\/(\d+)$/.exec(reply.headers["content-range"] ?? "")?.[1]) ??
      (count !== undefined && count > items.length ? count : undefined),
    totalPages: found(isTotalPages, countOf),
    more:
      booleanOf(stated(paging.more)) ??
      found(saysMore, booleanOf) ??
      (isLast === undefined ? undefined : !isLast) ??
      (url !== undefined || (cursor === undefined && hasSaidEnd) ? url !== undefined : undefined),
    cursor,
    url,
    echo: found(({ keys }) => plainName(keys.at(-1) ?? "") === plainName(argument), countOf),
  };
}

/** The reply itself, and then its fields, the nearest first. */
function fieldsOf(body: unknown): Field[] {
  const fieldOf = (keys: string[], value: unknown): Field => ({ keys, kind: kindOf(value), value });
  const fields = [fieldOf([], body)];
  for (const { keys, value } of fields) {
    if (keys.length === MAX_FIELD_DEPTH || fields.length > MAX_FIELDS) break;
    if (!isFields(value)) continue;
    for (const [key, inner] of Object.entries(value).slice(0, MAX_FIELDS))
      fields.push(fieldOf([...keys, key], inner));
  }
  return fields;
}

function kindOf(value: unknown): ReplyField["kind"] {
  if (Array.isArray(value)) return typeof (value[0] ?? {}) === "object" ? "records" : "scalars";
  if (isFields(value)) return "object";
  return value == null ? "other" : (typeof value as "string" | "number" | "boolean");
}

/** A spec may be wrong about the path. A page that was seen is not, and some APIs leave out an empty list. */
function findList(fields: Field[], path: string | undefined, isSure: boolean): Field | undefined {
  const stated = fields.find((field) => pathOf(field) === path);
  if (stated && (Array.isArray(stated.value) || stated.value === null)) return stated;
  if (isSure) return undefined;
  const length = ({ value }: Field): number => (value as unknown[]).length;
  return (likelyLists(fields) as Field[]).toSorted((a, b) => length(b) - length(a))[0];
}

/** The values that APIs give for a cursor when there is no next page. */
function isEnd(value: unknown): boolean {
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
  if (value === true || value === "true" || value === 1) return true;
  return value === false || value === "false" || value === 0 ? false : undefined;
}

function nextInLink(header = ""): string | undefined {
  return [...header.matchAll(LINK)].find(([, , rest = ""]) => NEXT_RELATION.test(rest))?.[1];
}

/** Spring HATEOAS and FHIR list their links as `{ rel, href }` and `{ relation, url }`. */
function nextInLinks(fields: Field[]): string | undefined {
  const links = fields
    .filter(({ keys }) => keys.length === 1 && /^_?links?$/.test(keys[0] ?? ""))
    .flatMap(({ value }) => value);
  const next = links
    .filter(isFields)
    .find((link: Fields) => (link.rel ?? link.relation) === "next");
  return urlOf(next?.href ?? next?.url);
}
