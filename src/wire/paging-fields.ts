// The one list of paging names. The generator looks for them in a schema, and the runtime in a reply.
import { words } from "../base/case.js";
import { type Fields, isFields } from "../base/fields.js";
import { memoizeByText } from "../base/lazy.js";

/** The plain names of the arguments that page. */
export const PAGING_ARGUMENTS = {
  page: /^(?:page(?:num(?:ber)?|no|nr|index|idx|current|now)?|(?:cur|curr|current|now|start|to)page(?:no|num|number|index)?|页码|页号|当前页码?)$/,
  offset:
    /^(?:(?:page|row|record|result|item|start)?offset|skip(?:count|results|rows)?|start(?:index|at|row|record|position|pos|item)|first(?:result|row|index)|idisplaystart|偏移量?)$/,
  cursor:
    /^(?!.*(?:prev|before|ending))(?:.*(?:cursor|continuation).*|(?:next)?bookmark|(?:next|page|nextpage|paging|pagination|skip|start|starting|scroll|continue|resume)(?:token|key|marker)|marker|continue|next(?:page)?|scrollid|exclusivestartkey|searchafter|游标)$/,
  /** These take the id of a page's last item, unless the reply has a cursor for them. */
  after: /^(?:(?:page|starting|start)?after(?:id)?|since(?:id)?|(?:last|from|start)(?:seen)?id)$/,
  size: /^(?:(?:max)?page(?:size|limit|len|length|rows)|\w*perpage|rpp|psize|batchsize|每页[条数大].*)$/,
  limit: /^(?:limit|max(?:results?|items|keys|resultcount|itemcount))$/,
};

/** Names that page only in company: a page or an offset beside a size, and a size beside either. */
export const WEAK_PAGING_ARGUMENTS = {
  page: /^(?:current|p|pn|pg|pageid)$/,
  offset: /^(?:start|from|first|begin|index|pagestart|position)$/,
  size: /^(?:size|take|top|rows|count|max|maxcount|length|num|numresults|first|ps|showcount|idisplaylength)$/,
};

/** The part that an argument of this name would play in an operation that pages. */
export function pagingRoleOf(name: string): string | undefined {
  // `query.pageNo` is known by its last step.
  const forms = [name, name.split(/[.[]/).at(-1) ?? ""].map(plainName);
  return [PAGING_ARGUMENTS, WEAK_PAGING_ARGUMENTS]
    .flatMap((names) => Object.entries(names))
    .find(([, pattern]) => forms.some((form) => pattern.test(form)))?.[0];
}

/** The same, leaving out names such as `start` and `count`, which a Java service often means otherwise. */
export function usualPagingRoleOf(name: string): string | undefined {
  const isWeak = Object.values(WEAK_PAGING_ARGUMENTS).some((it) => it.test(plainName(name)));
  return isWeak && !/^(?:current|size|rows)$/.test(name) ? undefined : pagingRoleOf(name);
}

/** A header, or a field of a reply that is not inside a list. */
export interface ReplyField {
  /** The keys that lead to it. A header's start with `header`. */
  keys: string[];
  /** `other` is null, or of no stated type. */
  kind: "records" | "scalars" | "object" | "string" | "number" | "boolean" | "other";
  /** In a real reply. */
  value?: unknown;
}

/** How deep a page's parts may lie, as in `data.viewer.issues.pageInfo.endCursor`. */
export const MAX_FIELD_DEPTH = 5;
/** A reply that is a large map is not searched to its end. */
const MAX_FIELDS = 1000;

const LIST =
  /^(?:items?|data|datas|results?|rows|records|list|datalist|content|values?|entries|elements|edges|nodes|hits|objects|resources|documents|docs|collection|members?|hydramember|entities|payload)$/;
const NOT_THE_LIST =
  /^(?:links?|errors?|warnings?|sort|sorts|orders?|sortby|ascs|descs|navigatepagenums|facets?|aggregations?|columns|fields|included|schemas|unreachable|filters?)$/;
/** Objects whose fields are about the page, and not about some record. */
const WRAPPER =
  /pag(?:e|ing|ina)|meta|link|cursor|head(?:er)?$|^(?:info|next|data|results?|response|body|payload|hits|total|hydraview|embedded|value|count)$/;

const TOTAL =
  /^(?:x|hydra|pagination|xpagination|xwp)?(?:total(?:count|items?|itemcount|elements|results?|resultcount|records?|recordcount|rows?|rowcount|entries|size|hits|num|number)?|odatacount|numfound|nbhits|recordsfiltered)$/;
const TOTAL_PAGES =
  /^(?:x|xwp|xpagination)?(?:totalpages?|totalpage(?:count|num)|pagecount|pages|numpages|nbpages|lastpage)$/;
const MORE =
  /^x?(?:has(?:more|next)(?:pages?|results|items|data|records)?|more(?:results|items|records|available|itemsincollection)?|istruncated)$/;
const NO_MORE = /^(?:last|is(?:last|end)|islastpage|lastpage)$/;
const COUNT = /^(?:count|numberofelements|resultcount|keycount)$/;
const SIZE = /^x?(?:size|pagesize|perpage|itemsperpage|limit|maxresults)$/;
const PARTIAL =
  /^(?:is|results?)?(?:incomplete|partial|truncated|capped|limited)(?:results?|search|data)?$|^(?:limit(?:reached|exceeded)|timedout|terminatedearly|unreachable|(?:has)?errors?)$/;
const WHOLE = /^(?:is)?complete$|^exhaustive(?:nbhits)?$|(?:total|count)(?:is)?exact$/;
const PARTIAL_WORDS = /\b(?:partial|incomplete|truncated)|不完整|部分(?:数据|结果)/i;
const NO_ERROR = /^(?:0+|200|false|ok|none|success|成功)$/i;
const OUTCOME =
  /^(?:ok|success|status|errno|ret|(?:err|error|re[st]|re?sp|response|result|return|status|biz)?code)$/;
const URL_NAME = /^(?:x|odata|hydra)?next(?:page|records|results)?(?:ur[li]|link|href|path)$/;
const NEXT_NAME = /^x?(?:hydra)?next(?:page)?$/;
const NAVIGATION =
  /^(?:links?|(?:has)?prev(?:ious)?(?:page|url|cursor)?|navigatepagenums|searchafter)$/;
const CURSOR_NAME =
  /next.*(?:token|cursor|marker|key|offset|start|after|id$)|continu|endcursor|lastevaluatedkey|scrollid|bookmark/;
const PLAIN_CURSOR = /^x?(?:cursor|(?:page|paging|pagination)(?:token|cursor|key)|after|lastid)$/;

/** `nextPageToken`, `next_page_token` and `Next-Page-Token` are one name. */
export const plainName = memoizeByText((name) => name.toLowerCase().replace(/[^\p{L}\d]/gu, ""));

export const nameOf = ({ keys }: ReplyField): string => plainName(keys.at(-1) ?? "");
const parentOf = ({ keys }: ReplyField): string => plainName(keys.at(-2) ?? "");

export const pathOf = (field: ReplyField): string => field.keys.join(".");

export const headerField = (name: string, value?: string): ReplyField => ({
  keys: ["header", name],
  kind: "string",
  value,
});

/** A real reply itself, and then its fields, the nearest first. */
export function fieldsIn(body: unknown): ReplyField[] {
  const fields: ReplyField[] = [{ keys: [], kind: kindOf(body), value: body }];
  for (const { keys, value } of fields) {
    if (keys.length === MAX_FIELD_DEPTH || fields.length > MAX_FIELDS) break;
    if (!isFields(value)) continue;
    for (const key of Object.keys(value).slice(0, MAX_FIELDS))
      fields.push({ keys: [...keys, key], kind: kindOf(value[key]), value: value[key] });
  }
  return fields;
}

function kindOf(value: unknown): ReplyField["kind"] {
  if (Array.isArray(value)) return typeof (value[0] ?? {}) === "object" ? "records" : "scalars";
  if (isFields(value)) return "object";
  return value == null ? "other" : (typeof value as "string" | "number" | "boolean");
}

/** The list in a real reply: the one at `path`, or else the likeliest, since a spec may be wrong. */
export function findList(fields: readonly ReplyField[], path?: string): ReplyField | undefined {
  const stated = path === undefined ? undefined : fields.find((field) => pathOf(field) === path);
  if (stated && (Array.isArray(stated.value) || stated.value === null)) return stated;
  const length = ({ value }: ReplyField): number => (value as unknown[]).length;
  return likelyLists(fields).toSorted((a, b) => length(b) - length(a))[0];
}

/** The fields of a row that keeps them one level down, as in Relay, FHIR, JSON:API and Elasticsearch. */
export function innerRecord(row: Fields): Fields | undefined {
  return [row.node, row.resource, row.attributes, row._source].find(isFields);
}

/** Whether a field of this name tells one record from another by itself. */
export const isIdName = (name: string): boolean => /^(?:id|uu?id|guid)$/.test(plainName(name));

/** Whether a field of this name, such as `orderNo`, helps to tell records apart. */
export const isKeyName = memoizeByText(
  (name) =>
    /[号码名称]$/.test(name) ||
    /^(?:\w*name|id|uu?id|guid|no|num|number|code|key|sn|sku|arn|sha|slug|email|login|path|[ps]k)$/.test(
      words(name).at(-1) ?? "",
    ),
);

/** Whether the fields around a list are those of one record, as an order's are around its lines. */
export function isAboutRecord(about: readonly ReplyField[]): boolean {
  const money = /^(?:currency|subtotal|tax|amount|(?!page|err|seq)\w+no)$/;
  return about.some(
    (field) => isScalar(field) && (isIdName(nameOf(field)) || money.test(nameOf(field))),
  );
}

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
      keys.slice(0, -1).every((key, depth) => key === list[depth] || isWrapperName(key)),
    )
    .toSorted((a, b) => a.keys.length - b.keys.length);
}

export const isWrapperName = (name: string): boolean => WRAPPER.test(plainName(name));

/** Whether a field of this name says where one page stands, so that a later page outdates it. */
export const isPositionName = memoizeByText((name): boolean => {
  const patterns = [NAVIGATION, MORE, NO_MORE, URL_NAME, NEXT_NAME, CURSOR_NAME, PLAIN_CURSOR];
  return patterns.some((pattern) => pattern.test(plainName(name)));
});

const isScalar = ({ kind }: ReplyField): boolean => !/^(?:records|scalars|object)$/.test(kind);

export function isTotal(field: ReplyField): boolean {
  // Elasticsearch gives `total: { value }`. A `total` under `pages` counts pages.
  const name = nameOf(field) === "value" ? parentOf(field) : nameOf(field);
  return isScalar(field) && TOTAL.test(name) && parentOf(field) !== "pages";
}

/** Some APIs mean the whole list by it, and others this page. */
export const isCount = (field: ReplyField): boolean => COUNT.test(nameOf(field));

export const isPageSize = (field: ReplyField): boolean => SIZE.test(nameOf(field));

/** Whether it says that the API left something out, as GitHub's `incomplete_results` does. */
export function saysPartial(field: ReplyField): boolean {
  const [name, { value }] = [nameOf(field), field];
  if (WHOLE.test(name)) return value === false;
  if (/^(?:status|warnings?|message|msg|notice)$/.test(name))
    return PARTIAL_WORDS.test(JSON.stringify(value));
  // S3's `IsTruncated` only means that another page follows.
  if (!PARTIAL.test(name) || MORE.test(name)) return false;
  // An `error` that is always there holds a code of 0, or a word such as `ok`.
  const said = isFields(value) ? (value.code ?? value.message) : value;
  return Array.isArray(said) ? said.length > 0 : Boolean(said) && !NO_ERROR.test(String(said));
}

/** Whether it says how the call went, so that it is the same on every page that succeeds. */
export const isOutcome = (field: ReplyField): boolean =>
  isScalar(field) && field.keys[0] !== "header" && OUTCOME.test(nameOf(field));

export const isTotalPages = (field: ReplyField): boolean => TOTAL_PAGES.test(nameOf(field));

export const saysMore = (field: ReplyField): boolean => MORE.test(nameOf(field));

/** `last` and `lastPage` may also hold a page's number. WeCom's `is_last` holds 0 or 1. */
export const saysNoMore = (field: ReplyField): boolean =>
  NO_MORE.test(nameOf(field)) && (field.kind === "boolean" || nameOf(field).startsWith("is"));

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

export const IN_HEADER = "header.";

export const IN_LAST_ITEM = "last.";
