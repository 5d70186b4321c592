import type * as z from "zod";
import type {
  OPERATION_KEYS,
  StreamSetting,
  ValuesOf,
  PollSetting,
  PagingSetting,
} from "../base/manifest-keys.js";
import type { Envelope } from "./api-settings.js";

/** A Zod schema. Comparing each of a thousand with the whole of `ZodType` doubles the type check. */
export type InputSchema = Pick<z.ZodType, "type">;

export type Style =
  | "simple"
  | "label"
  | "matrix"
  | "form"
  | "cookie"
  | "spaceDelimited"
  | "pipeDelimited"
  | "tabDelimited"
  | "deepObject"
  /** In a query or form: `address.city=a&items[0].price=1&attributes[colour]=red`. */
  | "propertyPath"
  /** In a path: the value is several segments, so its slashes are kept. */
  | "segments";

/** How a value is written. What is absent takes OpenAPI's default for its place. */
export interface Serialisation {
  style?: Style;
  explode?: boolean;
  allowReserved?: boolean;
  /** A parameter's `content` type, or a body part's content type. */
  mediaType?: string;
}

export interface Parameter extends Serialisation {
  name: string;
  in: "path" | "query" | "querystring" | "header" | "cookie";
  /** The argument that holds the value, when it is not `name`. */
  argument?: string;
  /** A fixed value or a `FromEnvironment`, which no argument can change. Exact numbers are `LosslessNumber`s. */
  value?: unknown;
  /** It is never sent, not even as a key of another argument. */
  hidden?: boolean;
  /** Its description asks for a URL-encoded value, which must not be encoded twice. */
  encoded?: true;
}

/** How a value is written in XML. */
export interface XmlNode {
  /** With any prefix. The property's name when absent. */
  name?: string;
  namespace?: string;
  /** An element when absent. `none` puts an object's fields straight into its parent. */
  as?: "attribute" | "text" | "cdata" | "none";
  /** An object's fields, or their key in `types`. */
  fields?: XmlFields | string;
  /** The items of a list that this element wraps. Without it, a list repeats the element. */
  items?: XmlNode;
}

/** By property, in the order that they are written. `*` stands for any other. */
export type XmlFields = Record<string, XmlNode>;

export interface XmlShape {
  root: XmlNode;
  types?: Record<string, XmlFields>;
}

/** How one field of a form or a multipart body is written. */
export interface Encoding extends Serialisation {
  xml?: XmlShape;
  /** Further headers of its part. */
  headers?: Record<string, string>;
}

export interface Body {
  mediaType: string;
  /** A required object body is sent even when it is empty. */
  required?: boolean;
  /** The argument that is the whole body. Without it, the body is every argument no parameter takes. */
  argument?: string;
  /** An argument that may hold the whole body as text, in place of those for its fields. */
  textArgument?: string;
  /** A string is the JSON text itself, and is not put in quotes. */
  verbatim?: boolean;
  /** The one key that a JSON body is sent under. */
  root?: string;
  xml?: XmlShape;
  /** The order of a multipart body's fields. */
  order?: string[];
  /** Property names by argument name, where they differ. */
  aliases?: Record<string, string>;
  /**
   * Values set in the body. A nested one is set wherever its parent is sent, in each array element.
   * A path without a value is a hidden field, which is never sent.
   */
  fixed?: { path: string[]; value?: unknown }[];
  /** The field that repeats the record's id from a parameter, so that the two cannot differ. */
  key?: { field: string; parameter: string; as?: "number" | "string" };
  /** For forms and multipart, by property. */
  encoding?: Record<string, Encoding>;
  /** Rules on the body as a whole that `input` cannot state. Checked only when a body is sent. */
  rules?: () => z.ZodType;
}

/** The write's argument that holds a value, or a fixed value. */
export type KeySource = string | { value: unknown };

/** How to read the record that a write is about. */
export interface RecordRead {
  read: Operation;
  /** By argument of the read. */
  arguments?: Record<string, KeySource>;
  /** The field of the reply that holds the record, where no envelope says so. */
  within?: string;
}

/** The forms that an object of the record can take. */
export interface Variants {
  path: string[];
  /** The fields whose value selects a form. */
  tags?: string[];
  /** The fields of each form. */
  branches: string[][];
}

/** How an update keeps the fields that its arguments leave out. Without a `read`, it can only ask. */
export interface Edit extends Partial<RecordRead> {
  /** The record's fields that the write takes: in its body, or in its query if it has no body. */
  fields: string[];
  /** Present for a selective update, which keeps every field that is left out except these. */
  resets?: string[];
  /** What the stored record's fields must hold, or else it is another record. */
  identity?: Record<string, KeySource>;
  /** A missing record is created: by a `put` if its read gives a 404, and by an `upsert` in any case. */
  creates?: "put" | "upsert";
  /** An upsert's argument, without which it creates. */
  idArgument?: string;
  /** The path of the record's id, inside a body that is one argument. */
  innerKey?: string;
  /** Fields that the spec does not mention are written back too. */
  keepsOthers?: boolean;
  /** Paths that are not written back, since the write does not take them. */
  omit?: string[][];
  /** Fields that must come from the arguments or the record. */
  needs?: string[];
  /** Paths that the read does not give, so that leaving one out may empty it. */
  gaps?: string[][];
  /** Lists of related records. A read that gives null for one has probably not loaded it. */
  relations?: string[];
  /** Fields that reading again cannot show. */
  unread?: string[];
  variants?: Variants[];
  /** `false` keeps the record's ETag from being sent as `If-Match`. */
  ifMatch?: false;
}

/** Binds an argument to the codes that a read of the API lists. */
export interface Dictionary {
  /** The argument's name, then any fields below it. It passes through lists. */
  path: string[];
  read: Operation;
  args?: Record<string, unknown>;
  /** The field of an item that holds its code. Without it, the reply is a list of codes or a map from them. */
  value?: string;
  label?: string;
}

/** How a stream of events is read. It is read until the deadline, unless these stop it sooner. */
export type Streaming = z.infer<typeof StreamSetting>;
export type StreamFormat = NonNullable<Streaming["format"]>;

/** One upstream request as data. `Reply` is the type of its reply, after any envelope. */
export interface Operation<Reply = unknown> extends ValuesOf<typeof OPERATION_KEYS> {
  /** Its API's key in `Catalog.apis`. Absent for the unnamed API. */
  api?: string;
  method: string;
  /** May end in a fixed query, as in `/search?kind=book`. */
  path: string;
  /** The operation's own server, which `API_BASE_URL` replaces. It may be relative to the API's. */
  baseUrl?: string;
  /** Builds the schema of the arguments. It runs once, on first use. */
  input: () => InputSchema;
  /** By argument, the value to use when a call leaves it out. */
  fallbacks?: Record<string, unknown>;
  parameters?: Parameter[];
  body?: Body;
  edit?: Edit;
  /** It only makes a new record, so a field that is left out widens nothing. */
  creates?: true;
  /** Dotted paths of arguments that an update may be given from a read, and does not send. */
  readOnlyFields?: string[];
  /** Reads the record that the write is about, for the user's question. */
  subject?: RecordRead;
  dictionaries?: Dictionary[];
  /** The media types of the declared replies. JSON when absent, and empty when none is declared. */
  accept?: string[];
  /** The headers that a success declares, in lower case. */
  replyHeaders?: string[];
  /** Alternatives, each naming schemes that are sent together. `api.security` when absent. */
  security?: string[][];
  /** What to ask for in a client credentials flow of the spec. */
  clientScopes?: string[];
  /** What repeating the request does. `defaultEffect` when absent. */
  effect?: "read" | "idempotent" | "write";
  /** The argument that holds an idempotency key. A write that carries one may be repeated. */
  idempotencyKey?: string;
  /** Replaces the API's envelope, or switches it off. */
  envelope?: Envelope | false;
  /** With `false`, no job is waited for. Absent when the spec declares none, which a reply may still announce. */
  poll?: Polling | false;
  /** Absent when it is not known. With `false`, one reply is the whole list. */
  paging?: Paging | false;
  /** Dotted paths in the reply that hold text as base64. */
  decode?: string[];
  /** The reply is text or a file, so JSON in it is not parsed. */
  exactText?: boolean;
  /** Dotted paths to keep in the reply. They apply to each element of an array. */
  select?: string[];
  /** Never set: it only carries the type. */
  readonly reply?: Reply;
}

/** How a job is followed. Every field corrects a guess. */
export type Polling = z.infer<typeof PollSetting>;

/** An argument's name, or the keys that lead to a field inside one. */
export type ArgumentPath = string | string[];

/**
 * How to ask an operation for its next page. Paths in the reply are dotted, and start inside any
 * envelope. Where one is absent, the runtime looks in each reply for a field with a usual name.
 */
export interface Paging extends Omit<z.infer<typeof PagingSetting>, "argument" | "sizeArgument"> {
  /** Takes the page number, offset or cursor. With `link`, its value is copied from the URL. */
  argument?: ArgumentPath;
  sizeArgument?: ArgumentPath;
  /** The size that the API uses when it is given none. */
  defaultSize?: number;
}
