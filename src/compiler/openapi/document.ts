/**
 * The objects of OpenAPI 3.1 (https://spec.openapis.org/oas/v3.1.1#schema) as they are after the
 * upgrade and repair, with mcpkiln's extensions. `openapi-types` gives the fixed fields. Fields that
 * hold other objects are declared again, so that they lead to the extended types.
 */
import type { OpenAPIV3_1 as Spec } from "openapi-types";
import type { Dates } from "../../contract/api-settings.js";

type Extend<Base, Fields> = Omit<Base, keyof Fields> & Fields;

/**
 * One self-contained document, whatever the source was. Every `$ref` reads
 * `#/components/<section>/<name>`, without percent-encoding, and resolves. Every path starts with
 * `/`, and every path parameter is declared. Schemas are JSON Schema 2020-12, and binary content is
 * `format: binary`. A whole number too long for a double is a string of digits.
 */
export type OpenApiDocument = Pick<
  Spec.Document,
  "openapi" | "info" | "security" | "tags" | "externalDocs"
> & {
  servers?: ServerObject[];
  paths: Record<string, PathItemObject>;
  components?: ComponentsObject;
  /** How the service writes dates, where a schema does not say. */
  "x-dates"?: Dates;
  /** Names of headers that belong in configuration, not among the parameters. */
  "x-credential-headers"?: string[];
  /** A property that is not required may be null, unless it has `x-not-null`. */
  "x-optional-may-be-null"?: boolean;
  /** The fields of a wrapper that the service's own code puts around replies or failures. */
  "x-envelope-fields"?: string[];
  /** The values of a wrapper's `field` that mean success, and the member of the source that shows it. */
  "x-envelope-success"?: { field: string; values: (string | number)[]; member: string };
  /** Knife4j's own settings. */
  "x-openapi"?: unknown;
};

export type ServerObject = Partial<
  Extend<Spec.ServerObject, { variables: Record<string, Partial<Spec.ServerVariableObject>> }>
>;

type ComponentsObject = Extend<
  Spec.ComponentsObject,
  {
    schemas?: Record<string, SpecSchema>;
    parameters?: Record<string, OrRef<ParameterObject>>;
    requestBodies?: Record<string, OrRef<RequestBodyObject>>;
    responses?: Record<string, OrRef<ResponseObject>>;
    securitySchemes?: Record<string, OrRef<SecuritySchemeObject>>;
    pathItems?: Record<string, PathItemObject>;
  }
>;

export type SpecMethod = `${Spec.HttpMethods}`;

export type PathItemObject = Pick<Spec.PathItemObject, "summary" | "description"> & {
  [method in SpecMethod]?: OperationObject;
} & {
  servers?: ServerObject[];
  parameters?: OrRef<ParameterObject>[];
  /** Operations by upper-case method, such as `QUERY`, which only OpenAPI 3.2 has a field for. */
  "x-additionalOperations"?: Record<string, OperationObject>;
};

/** What an operation's source code shows that it does. */
export interface SourceEffect {
  effect: "read" | "write" | "unknown";
  /** What decided it. A snapshot from an earlier release does not say. */
  because?: "query" | "write" | "entity" | "unknown-call" | "remote" | "no-query" | "no-reply";
  /** The call or field that decided it, as in `ClaimMapper.insert`. */
  subject?: string;
}

/** What an update's source code does with the fields that a request leaves out. */
export interface SourceUpdate {
  /** A selective update keeps them, and a replacing one empties them. */
  kind: "selective" | "replacing";
  /** The call that stores the record, as in `UserMapper.updateById`. */
  subject: string;
  /** The fields of the body that a selective update overwrites even when they are left out. */
  resets?: string[];
  /** The field of the body without which a new record is inserted. */
  insertsWithout?: string;
}

/** The method that serves an operation. */
export interface SourceOrigin {
  /** As in `com.example.ClaimController.list`. */
  method: string;
  /** From the folder of its module. */
  file: string;
  line: number;
}

export type OperationObject = Extend<
  Spec.OperationObject,
  {
    servers?: ServerObject[];
    parameters?: OrRef<ParameterObject>[];
    requestBody?: OrRef<RequestBodyObject>;
    /** Read it with `responsesOf`, which passes over extensions. */
    responses?: Record<string, OrRef<ResponseObject>>;
    /** The path to call, with any fixed query, where it differs from the key in `paths`. */
    "x-path"?: string;
    /** Why the operation cannot be called. */
    "x-unsupported"?: string;
    /** What the service demands of its caller, such as a role. */
    "x-permissions"?: string[];
    "x-evidence"?: SourceEffect;
    "x-update"?: SourceUpdate;
    "x-source-method"?: SourceOrigin;
    /** The application that serves it, where several were merged. */
    "x-application"?: string;
  }
>;

type StyleExtension = {
  /**
   * A style that 3.1 lacks, which outranks `style`: `tabDelimited`, `cookie`, `segments` for a
   * path parameter that may hold slashes, or `spring` for that and for `items[0].city=a`.
   */
  "x-style"?: string;
};

export type ParameterObject = Extend<
  Spec.ParameterObject,
  StyleExtension & {
    schema?: SpecSchema;
    example?: unknown;
    content?: ContentMap;
    /** Its `content` is the whole query string, as with `in: querystring` in OpenAPI 3.2. */
    "x-querystring"?: boolean;
    /** Its schema's `const` is always sent, and is no argument. */
    "x-fixed"?: boolean;
    /** The service's source shows that it is never read. */
    "x-unread"?: boolean;
  }
>;

export type RequestBodyObject = Extend<Spec.RequestBodyObject, { content?: ContentMap }>;

export type ResponseObject = Extend<Spec.ResponseObject, { content?: ContentMap }>;

export type ContentMap = Record<string, MediaTypeObject>;

export type MediaTypeObject = Extend<
  Spec.MediaTypeObject,
  {
    schema?: SpecSchema;
    example?: unknown;
    encoding?: Record<string, EncodingObject>;
    /** The schema's one property, which the server wraps around the arguments itself. */
    "x-root"?: string;
  }
>;

export type EncodingObject = Extend<Spec.EncodingObject, StyleExtension>;

/** Repair does not complete a scheme, so any field may be missing. */
export type SecuritySchemeObject = Partial<
  Omit<Spec.HttpSecurityScheme, "type"> &
    Omit<Spec.ApiKeySecurityScheme, "type"> & { type: string; flows: unknown }
>;

export type ReferenceObject = Spec.ReferenceObject;

export type OrRef<T> = T | ReferenceObject;

export type SchemaType = Spec.NonArraySchemaObjectType | Spec.ArraySchemaObjectType;

/** `true` allows any value, and `false` none. */
export type SpecSchema = SchemaObject | boolean;

export type SchemaObject = Omit<Spec.BaseSchemaObject, keyof SchemaKeywords> & SchemaKeywords;

/** JSON Schema 2020-12, of which `openapi-types` declares only a part. */
type SchemaKeywords = {
  $ref?: string;
  $defs?: Record<string, SpecSchema>;
  type?: SchemaType | SchemaType[];
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  example?: unknown;
  examples?: unknown;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  contentEncoding?: unknown;
  contentSchema?: SpecSchema;
  allOf?: SpecSchema[];
  anyOf?: SpecSchema[];
  oneOf?: SpecSchema[];
  not?: SpecSchema;
  if?: SpecSchema;
  then?: SpecSchema;
  else?: SpecSchema;
  items?: SpecSchema;
  prefixItems?: SpecSchema[];
  contains?: SpecSchema;
  unevaluatedItems?: SpecSchema;
  properties?: Record<string, SpecSchema>;
  patternProperties?: Record<string, SpecSchema>;
  additionalProperties?: SpecSchema;
  unevaluatedProperties?: SpecSchema;
  propertyNames?: SpecSchema;
  dependentSchemas?: Record<string, SpecSchema>;
  dependentRequired?: unknown;
  /** A Java pattern, or `epoch-millis`. */
  "x-date-format"?: string;
  "x-date-zone"?: string;
  /** The keys of `api.dates` that overrule a format or zone that was only assumed. */
  "x-date-assumed"?: string[];
  /** The list is sent as one text, with this between its items. */
  "x-delimiter"?: string;
  /** Its `enum` lists the codes of a plain integer or string, which is its type in handlers. */
  "x-codes"?: boolean;
  /** The source meant a type here, which could not be found. */
  "x-unresolved"?: boolean;
};
