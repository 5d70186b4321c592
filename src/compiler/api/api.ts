import type { JsonObject } from "../../base/json.js";
import type { Dates, OAuthFlow, SecurityScheme } from "../../contract/api-settings.js";
import type { Body, Parameter, Serialisation, Paging } from "../../contract/operation.js";
import type { DetectedEnvelope } from "../dialects/envelope.js";
import type { SourceEffect, SourceOrigin, SourceUpdate } from "../openapi/document.js";
import type { NamedSchemas, Schema } from "./schema/schema.js";

export interface ApiParameter extends Serialisation {
  name: string;
  in: Parameter["in"];
  required: boolean;
  /** A value that is always sent, so that no argument is needed. */
  fixed?: { value: unknown };
  /** The service's source shows that it is never read. */
  unread?: boolean;
  /** Carries the parameter's description and examples. */
  schema: Schema;
}

export interface ApiBody extends Pick<
  Body,
  "mediaType" | "encoding" | "order" | "xml" | "verbatim" | "root"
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

/** What a spec's authors told other MCP generators about an operation. */
export interface Curation {
  /** The extensions that it comes from. */
  sources: string[];
  /** The extension that keeps the operation from being exposed. */
  hiddenBy?: string;
  name?: string;
  /** Its name in an SDK, such as `client.users.list()`. */
  sdkName?: { group: string[]; method: string };
  /** As a manifest's entry has them. */
  settings: JsonObject;
}

export interface ApiOperation {
  /** Its API's name. Absent for the unnamed API. */
  api?: string;
  /** `METHOD /path`, after any API's name: the operation's identity. */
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
  evidence?: SourceEffect;
  /** Absent where the source does not show it. */
  update?: SourceUpdate;
  origin?: SourceOrigin;
  curation?: Curation;
  baseUrl?: string;
  parameters: ApiParameter[];
  body?: ApiBody;
  /** For a write whose spec names the media type of a body, and describes none. */
  impliedBody?: ApiBody;
  reply: ApiReply;
  paging?: StatedPaging;
  /** The parameters of other operations that its reply fills, by their operationId. */
  links?: { operationId: string; parameters: string[] }[];
  /** The exact `Accept` header, where the spec allows only certain values. */
  accept?: string;
  security?: string[][];
  clientScopes?: string[] | undefined;
  /** Why it cannot be called. */
  unsupported?: string;
}

/** An API, free of the version and the quirks of its spec. */
export interface Api {
  name?: string;
  /** The named APIs that were joined to this one. Their operations and schemas are in its own. */
  named?: ReadonlyMap<string, Api>;
  title?: string;
  description?: string;
  baseUrl?: string;
  /** The path of the spec's server, when its host is not known. */
  basePath?: string;
  /** Headers that were taken out of the parameters because they belong in configuration. */
  credentialHeaders: string[];
  schemes: Record<string, SecurityScheme>;
  security?: string[][];
  /** `scopesAt` has the scopes that are asked for, by the pointer of an operation or the document. */
  oauth?: OAuthFlow & { scopesAt: Record<string, string[]> };
  dates?: Dates;
  envelope?: DetectedEnvelope;
  /** Sorted by path, then method. */
  operations: ApiOperation[];
  schemas: NamedSchemas;
}

/** The unnamed API, which may be absent, with the named ones' operations and schemas added. */
export function joinApis(apis: readonly Api[]): Api | undefined {
  const named = apis.flatMap((api) => (api.name === undefined ? [] : [[api.name, api] as const]));
  const unnamed = apis.find(({ name }) => name === undefined);
  if (named.length === 0) return unnamed;
  return {
    credentialHeaders: [],
    schemes: {},
    ...unnamed,
    named: new Map(named),
    operations: apis.flatMap(({ operations }) => operations),
    schemas: new Map(apis.flatMap(({ schemas }) => [...schemas])),
  };
}

/** One of the APIs that were joined. Without a name, it is the unnamed one. */
export function apiNamed(joined: Api | undefined, name: string | undefined): Api | undefined {
  return name === undefined ? joined : joined?.named?.get(name);
}

/** What the source shows of an operation's effect, as a clause for a reviewer. */
export function explainEvidence({ effect, because, subject }: SourceEffect): string {
  if (!because) return `its source ${effect === "unknown" ? "may write" : `shows a ${effect}`}`;
  return {
    query: `it reaches ${subject}, and nothing that writes`,
    write: `it reaches ${subject}`,
    entity: `it changes a managed entity, in ${subject}`,
    "unknown-call": `it reaches ${subject}, which may write`,
    remote: `it calls another service through ${subject}, which may write`,
    "no-query": "it reaches no database or service",
    "no-reply": "it returns nothing, so it is no query",
  }[because];
}
