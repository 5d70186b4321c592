import type { Diagnostic, Location } from "../diagnostics/diagnostic.js";
import type { JsonObject } from "../text/json.js";

/**
 * One self-contained OpenAPI 3.1 document, whatever the source was. Every `$ref` reads
 * `#/components/<section>/<name>`, without percent-encoding, and resolves. Every path starts with
 * `/`, and every path parameter is declared. Schemas are JSON Schema 2020-12, and binary content is
 * `format: binary`. A whole number too long for a double is a string of digits.
 *
 * What 3.1 cannot say travels in extensions:
 * - on a path item, `x-additionalOperations`: operations by upper-case method, such as `QUERY`;
 * - on a parameter or an encoding, `x-style`: `tabDelimited`, `cookie`, or `spring` for
 *   `items[0].city=a` and for a path parameter that may hold slashes;
 * - on a query parameter, `x-querystring: true`: its `content` is the whole query string;
 * - on an operation, `x-path` (the path to call, where it differs from the key, with any fixed
 *   query), `x-unsupported` (why it cannot be called), `x-permissions` (a list of texts) and
 *   `x-application` (where several were merged);
 * - on a schema, `x-date-format` (a Java pattern, or `epoch-millis`), `x-date-zone`,
 *   `x-date-assumed` (the keys of `api.dates` that overrule a format that was only assumed),
 *   `x-delimiter` (a list that is sent as one text, with this between its items) and
 *   `x-unresolved` (the source meant a type here, which could not be found);
 * - on the document, `x-dates: { format, zone }`, `x-credential-headers` (names of headers that
 *   belong in configuration, not among the parameters) and `x-envelope-fields` (the fields of a
 *   wrapper that the service's own code puts around replies or failures).
 */
export interface OpenApiDocument extends JsonObject {
  openapi: string;
  info: JsonObject;
  paths: Record<string, JsonObject>;
  components?: JsonObject;
}

export interface Source {
  kind: "file" | "url" | "service" | "java";
  document: OpenApiDocument;
  /** Where the API answers, when the way it was found says so. It outranks the spec's servers. */
  baseUrl?: string;
  /** The address the spec came from, against which a relative server URL resolves. */
  url?: string;
  /** Absolute paths of the local files and folders that were read. */
  files: string[];
  /** By the name of a dialect: what, in the way it was read, shows that the source is in it. */
  dialectEvidence?: Record<string, string>;
  diagnostics: Diagnostic[];
  /** Finds the file and line of a pointer into `document`, as nearly as it can. */
  locate(pointer: string): Location;
}

export interface ReadOptions {
  /** What a relative path resolves against. */
  cwd: string;
  /** Sent when fetching from the source's own origin, and never stored. */
  headers?: Record<string, string>;
  /** One application or spec group. */
  group?: string;
  /** Merge several applications and report clashing routes, instead of asking for `group`. */
  allGroups?: boolean;
  /** Follow a `$ref` to another origin. */
  allowRemoteRefs?: boolean;
}
