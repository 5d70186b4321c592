import type { RequestField } from "./fields.js";

/** How an argument's part in paging shows. */
interface Role {
  names: RegExp;
  /** Names that mean this only beside a size. */
  weak?: RegExp;
  described: RegExp;
}

const PAGE: Role = {
  names:
    /^(?:page(?:num(?:ber)?|no|nr|index|idx|current|now)?|(?:cur|curr|current|now|start|to)page(?:no|num|number|index)?|页码|页号|当前页码?)$/,
  weak: /^(?:current|p|pn|pg|pageid)$/,
  described:
    /^(?:the |a )?(?:(?:zero|one|[01])[- ](?:based|indexed) )?(?:current |requested )?page (?:number|index|of (?:the )?results|to (?:return|fetch|retrieve|get))|^which page|页码|第几页|^当前页(?!.*[条量])/i,
};
const OFFSET: Role = {
  names:
    /^(?:(?:page|row|record|result|item|start)?offset|skip(?:count|results|rows)?|start(?:index|at|row|record|position|pos|item)|first(?:result|row|index)|idisplaystart|偏移量?)$/,
  weak: /^(?:start|from|first|begin|index|pagestart|position)$/,
  described:
    /\b(?:number of|how many) \w+ to skip|\b(?:index|offset|position) of the first (?:item|result|record|row)|^(?:pagination |the )?offset\b|偏移量|起始行/i,
};
const CURSOR: Role = {
  names:
    /^(?!.*(?:prev|before|ending))(?:.*(?:cursor|continuation).*|(?:next)?bookmark|(?:next|page|nextpage|paging|pagination|skip|start|starting|scroll|continue|resume)(?:token|key|marker)|marker|continue|next(?:page)?|scrollid|exclusivestartkey|searchafter|游标)$/,
  described:
    /\b(?:pagination|paging|continuation|page) (?:token|cursor|key|marker)|\b(?:cursor|token) (?:for|to|of) (?:use in )?(?:paginat|(?:\w+ )?the next)|游标/i,
};
/** These take the id of a page's last item, unless the reply has a cursor for them. */
const AFTER =
  /^(?:(?:page|starting|start)?after(?:id)?|since(?:id)?|(?:last|from|start)(?:seen)?id)$/;
const ABOUT_TIME = /\b(?:date|time|timestamp|epoch|iso ?8601)\b|时间|日期/i;
const TIME_OFFSET =
  /\btime ?zone|\b(?:time|utc) offset|\boffset (?:in|from) (?:seconds|minutes|hours|utc)|时区/i;

/** The surest first. Only the first two never limit the whole list. */
const SIZES = [
  /^(?:(?:max)?page(?:size|limit|len|length|rows)|\w*perpage|rpp|psize|batchsize|每页[条数大].*)$/,
  /^(?:limit|max(?:results?|items|keys|resultcount|itemcount))$/,
  /^(?:size|take|top|rows|count|max|maxcount|length|num|numresults|first|ps|showcount|idisplaylength)$/,
];
const DESCRIBED_SIZE = /\bper page\b|\bpage size\b|每页/i;

export interface Roles {
  page?: RequestField;
  offset?: RequestField;
  cursor?: RequestField;
  after?: RequestField;
  size?: RequestField;
  /** Whether `size` is surely that of a page, when no number or offset stands beside it. */
  isSizeSure: boolean;
}

const isNamed = ({ names }: RequestField, pattern: RegExp): boolean =>
  names.some((name) => pattern.test(name));

/** Java services declare many numbers as strings. */
function mayCount({ schema }: RequestField): boolean {
  if (schema.kind === "string") return !/date|time/.test(schema.format ?? "");
  if (schema.kind === "enum") return schema.values.some((value) => Number(value) > 0);
  return schema.kind === "number" || schema.kind === "any" || schema.kind === "union";
}

export function rolesOf(given: readonly RequestField[]): Roles {
  // Of two ways to page, the one that is not deprecated comes first.
  const fields = given.toSorted((a, b) => +!!a.schema.deprecated - +!!b.schema.deprecated);
  const counts = fields.filter((field) => mayCount(field) && !TIME_OFFSET.test(field.description));
  const numbers = counts.filter(
    ({ schema, description }) => schema.kind === "number" && !ABOUT_TIME.test(description),
  );
  const sizes = [
    ...SIZES.flatMap((pattern) => counts.filter((field) => isNamed(field, pattern))),
    ...numbers.filter(({ description }) => DESCRIBED_SIZE.test(description)),
  ];

  function find({ names, weak, described }: Role): RequestField | undefined {
    const hasSize = (field: RequestField): boolean => sizes.some((size) => size !== field);
    // Alone in a path, a page number names one page of a document.
    const usable = (field: RequestField): boolean => field.place !== "path" || hasSize(field);
    return [
      ...counts.filter((field) => isNamed(field, names)),
      ...numbers.filter((field) => described.test(field.description) && !sizes.includes(field)),
      ...numbers.filter((field) => weak && isNamed(field, weak) && hasSize(field)),
    ].find(usable);
  }

  const page = find(PAGE);
  const offset = find(OFFSET);
  const size = sizes.find((field) => field !== page && field !== offset);
  const tokens = fields.filter(
    ({ schema, place }) => schema.kind !== "boolean" && place !== "path",
  );
  const isLeaf = (field: RequestField): boolean =>
    !fields.some(({ keys }) => keys[0] === field.keys[0] && keys.length > field.keys.length);
  return {
    page,
    offset,
    size,
    isSizeSure: size !== undefined && SIZES.slice(0, 2).some((pattern) => isNamed(size, pattern)),
    cursor:
      tokens.find((field) => isNamed(field, CURSOR.names) && isLeaf(field)) ??
      tokens.find(
        (field) =>
          field.schema.kind === "string" &&
          CURSOR.described.test(field.description) &&
          !isNamed(field, /prev|before|ending/),
      ),
    after: counts.find((field) => isNamed(field, AFTER) && !ABOUT_TIME.test(field.description)),
  };
}

/** The number that a count starts from, where the argument's schema or description says. */
export function firstOf({ schema, description }: RequestField): number | undefined {
  const [, before, after] =
    /\b(zero|one|[01])[- ](?:based|indexed)|(?:\b(?:from|at|first page is)|从第?)\s*(zero|one|[01])(?![\w,]\d|\w)/i.exec(
      description,
    ) ?? [];
  const word = (before ?? after)?.toLowerCase();
  if (word !== undefined) return word === "zero" || word === "0" ? 0 : 1;
  const minimum = schema.kind === "number" ? schema.minimum : undefined;
  return [schema.default, minimum]
    .map((value) => Number(value ?? Number.NaN))
    .find((value) => value === 0 || value === 1);
}

const USUAL_SIZE = 100;
const LARGEST_SIZE = 1000;

/** A size that the API is likely to accept, and that needs few requests. */
export function sizeToAsk({ schema, description }: RequestField): number | undefined {
  if (schema.kind === "enum") {
    const allowed = schema.values.map(Number).filter((value) => value > 0 && value <= LARGEST_SIZE);
    return allowed.length > 0 ? Math.max(...allowed) : undefined;
  }
  const [, described] =
    /(?:\bmax(?:imum)?(?: of| is| value is)?|\bat most|\bup to|\bbetween 1 and|最[大多]值?为?)[\s:：]*(\d+)(?!,\d)/i.exec(
      description,
    ) ?? [];
  const { maximum, exclusiveMaximum } = schema.kind === "number" ? schema : {};
  const most = maximum ?? (exclusiveMaximum && exclusiveMaximum - 1) ?? Number(described);
  return Math.min(most || Math.max(USUAL_SIZE, Number(schema.default) || 0), LARGEST_SIZE);
}
