// The usual names of a page's parts. The generator looks for them in a schema, and the runtime in a reply.

/** A header, or a field of a reply that is not inside a list. */
export interface ReplyField {
  /** The keys that lead to it. A header's start with `header`. */
  keys: string[];
  /** `other` is null, or of no stated type. */
  kind: "records" | "scalars" | "object" | "string" | "number" | "boolean" | "other";
  /** A list's length, in a real reply. */
  length?: number;
}

/** How deep a page's parts may lie, as in `data.viewer.issues.pageInfo.endCursor`. */
export const MAX_FIELD_DEPTH = 5;

const LIST =
  /^(?:items?|data|datas|results?|rows|records|list|datalist|content|values?|entries|elements|edges|nodes|hits|objects|resources|documents|docs|collection|members?|hydramember|entities|payload)$/;
const NOT_THE_LIST =
  /^(?:links?|errors?|warnings?|sort|sorts|orders?|sortby|ascs|descs|navigatepagenums|facets?|aggregations?|columns|fields|included|schemas|unreachable|filters?)$/;
/** Objects whose fields are about the page, and not about some record. */
const WRAPPER =
  /pag(?:e|ing|ina)|meta|link|cursor|^(?:header|info|next|data|results?|response|body|payload|hits|total|hydraview|embedded|value|count)$/;

const TOTAL =
  /^(?:x|hydra|pagination|xpagination|xwp)?(?:total(?:count|items?|itemcount|elements|results?|resultcount|records?|recordcount|rows?|rowcount|entries|size|hits|num|number)?|odatacount|numfound|nbhits|recordsfiltered)$/;
const TOTAL_PAGES =
  /^(?:x|xwp|xpagination)?(?:totalpages?|totalpagecount|pagecount|pages|numpages|nbpages|lastpage)$/;
const MORE =
  /^x?(?:has(?:more|next)(?:pages?|results|items|data|records)?|more(?:results|items|records|available|itemsincollection)?|istruncated)$/;
const NO_MORE = /^(?:last|islast|islastpage|lastpage)$/;
const URL_NAME = /^(?:x|odata|hydra)?next(?:page|records|results)?(?:ur[li]|link|href|path)$/;
const NEXT_NAME = /^x?(?:hydra)?next(?:page)?$/;
const CURSOR_NAME =
  /next.*(?:token|cursor|marker|key|offset|start|after|id$)|continu|endcursor|lastevaluatedkey|scrollid|bookmark/;
const PLAIN_CURSOR = /^x?(?:cursor|(?:page|paging|pagination)(?:token|cursor|key)|after|lastid)$/;

/** `nextPageToken`, `next_page_token` and `Next-Page-Token` are one name. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}

const nameOf = ({ keys }: ReplyField): string => plainName(keys.at(-1) ?? "");
const parentOf = ({ keys }: ReplyField): string => plainName(keys.at(-2) ?? "");

export const pathOf = (field: ReplyField): string => field.keys.join(".");

/** The lists that are most likely the page's items. There are several when nothing tells them apart. */
export function likelyLists(fields: readonly ReplyField[]): ReplyField[] {
  const lists = fields.filter(({ kind }) => kind === "records" || kind === "scalars");
  const rank = (field: ReplyField): number => {
    const parents = field.keys.slice(0, -1).map(plainName);
    const isAside = [...parents, nameOf(field)].some((name) => NOT_THE_LIST.test(name));
    const isInRecord = parents.some((name) => !WRAPPER.test(name));
    return (
      Number(isAside) * 8 +
      Number(isInRecord) * 4 +
      Number(!LIST.test(nameOf(field))) * 2 +
      Number(field.kind === "scalars")
    );
  };
  const best = Math.min(...lists.map(rank));
  return lists.filter((field) => rank(field) === best);
}

/** The fields that may describe the page: those beside its list, and those in a wrapper such as `meta`. */
export function aboutPage(fields: readonly ReplyField[], list: readonly string[]): ReplyField[] {
  return fields
    .filter(({ keys }) =>
      keys.slice(0, -1).every((key, depth) => key === list[depth] || WRAPPER.test(plainName(key))),
    )
    .toSorted((a, b) => a.keys.length - b.keys.length);
}

const isScalar = ({ kind }: ReplyField): boolean => !/^(?:records|scalars|object)$/.test(kind);

export function isTotal(field: ReplyField): boolean {
  // Elasticsearch gives `total: { value }`. A `total` under `pages` counts pages.
  const name = nameOf(field) === "value" ? parentOf(field) : nameOf(field);
  return isScalar(field) && TOTAL.test(name) && parentOf(field) !== "pages";
}

/** Some APIs mean the whole list by it, and others this page. */
export const isCount = (field: ReplyField): boolean => nameOf(field) === "count";

export const isTotalPages = (field: ReplyField): boolean => TOTAL_PAGES.test(nameOf(field));

export const saysMore = (field: ReplyField): boolean => MORE.test(nameOf(field));

export const saysNoMore = (field: ReplyField): boolean => NO_MORE.test(nameOf(field));

/** Whether its name says that it holds the next page's URL. */
export function isNextUrl(field: ReplyField): boolean {
  const name = nameOf(field);
  const isInNext = /^(?:href|ur[li]|link)$/.test(name) && NEXT_NAME.test(parentOf(field));
  const isInLinks = NEXT_NAME.test(name) && /link|hydraview/.test(parentOf(field));
  return isScalar(field) && (URL_NAME.test(name) || isInNext || isInLinks);
}

/** A bare `next`, which may hold a URL, a cursor or a page number. */
export const isNext = (field: ReplyField): boolean =>
  isScalar(field) && NEXT_NAME.test(nameOf(field));

/** The field whose value goes into `argument` to get the next page. */
export function findCursor(
  fields: readonly ReplyField[],
  argument: string,
): ReplyField | undefined {
  const wanted = plainName(argument);
  const tests: ((field: ReplyField, name: string) => boolean)[] = [
    (field, name) => [name, parentOf(field) + name].some((it) => it === `next${wanted}`),
    (field, name) => CURSOR_NAME.test(name) && !/prev|sync/.test(name) && !isNextUrl(field),
    // A field of the argument's own name may only echo it, so a `next` comes first.
    (field) => isNext(field) && !isNextUrl(field),
    (_, name) => name === wanted || name === `x${wanted}` || PLAIN_CURSOR.test(name),
  ];
  const usable = fields.filter(
    (field) => field.kind !== "boolean" && (isScalar(field) || /key|after/.test(nameOf(field))),
  );
  return tests.flatMap((test) => usable.filter((field) => test(field, nameOf(field))))[0];
}
