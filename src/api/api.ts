import type { Dates, SecurityScheme } from "../contract/api-settings.js";
import type { Body, Parameter, Serialisation } from "../contract/operation.js";
import type { Evidence } from "../openapi/document.js";
import type { Paging } from "../contract/paging/paging.js";
import type { NamedSchemas, Schema } from "./schema/schema.js";

export interface ApiParameter extends Serialisation {
  name: string;
  in: Parameter["in"];
  required: boolean;
  /** Carries the parameter's description and examples. */
  schema: Schema;
}

export interface ApiBody extends Pick<
  Body,
  "mediaType" | "encoding" | "order" | "xml" | "verbatim"
> {
  required: boolean;
  schema: Schema;
  /** The whole body as text, which may be given in place of its fields. */
  text?: Schema;
}

export interface ApiReply {
  status: number;
  mediaTypes: string[];
  /** Those worth showing to a model, in lower case. */
  headers?: string[];
  /** It may answer 202, and finish the work later. */
  startsJob?: boolean;
  /** Set when every form of the reply is a file, or is text with no structure of its own. */
  holds?: "text" | "file";
  /** Of the JSON reply, when there is one. */
  schema?: Schema;
}

/** What a spec itself says about paging. Arguments have their names upstream, and paths start at the body. */
export interface StatedPaging extends Partial<Pick<Paging, "by" | "items" | "next" | "more">> {
  argument?: string;
  sizeArgument?: string;
}

export interface ApiOperation {
  /** `METHOD /path`: the operation's identity. */
  route: string;
  method: string;
  /** The path to call. */
  path: string;
  pointer: string;
  operationId?: string;
  summary?: string;
  description?: string;
  tags: string[];
  deprecated: boolean;
  permissions?: string[];
  evidence?: Evidence;
  baseUrl?: string;
  parameters: ApiParameter[];
  body?: ApiBody;
  reply: ApiReply;
  paging?: StatedPaging;
  /** The exact `Accept` header, where the spec allows only certain values. */
  accept?: string;
  security?: string[][];
  /** Why it cannot be called. */
  unsupported?: string;
}

/** An API, free of the version and the quirks of its spec. */
export interface Api {
  title?: string;
  description?: string;
  baseUrl?: string;
  /** The path of the spec's server, when its host is not known. */
  basePath?: string;
  /** Headers that were taken out of the parameters because they belong in configuration. */
  credentialHeaders: string[];
  schemes: Record<string, SecurityScheme>;
  security?: string[][];
  dates?: Dates;
  /** Sorted by path, then method. */
  operations: ApiOperation[];
  schemas: NamedSchemas;
}
