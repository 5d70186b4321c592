import type { Location } from "../../../compiler/diagnostics/diagnostic.js";
import type { Application } from "../application.js";
import type { Callee } from "../effects/dispatch.js";
import type { EffectTracer } from "../effects/tracer.js";
import type { AnnotatedParameter, Annotation } from "../model/annotations.js";
import type { JavaType } from "../model/types.js";
import type { BinderSchemas, BoundField } from "../schemas/binder-schemas.js";
import type { JsonSchemas } from "../schemas/json-schemas.js";
import type { JavaClass, Javadoc, MethodBody } from "../syntax.js";

export interface HandlerParameter extends AnnotatedParameter {
  /** Kotlin gives it a value when the request has none. */
  hasDefault: boolean;
  doc?: string;
  location: Location;
}

/** A mapped method, with all that it inherits from the methods it overrides. */
export interface HandlerMethod {
  controller: JavaClass;
  name: string;
  /** The method that runs, on the controller, and the class that declares it. */
  callee: Callee;
  mapping: Annotation;
  annotations: Annotation[];
  classAnnotations: Annotation[];
  parameters: HandlerParameter[];
  returns: JavaType;
  doc?: Javadoc;
  body: MethodBody | undefined;
  location: Location;
}

/** One path and verb of a handler, with the conditions of its class and method combined. */
export interface MappedRoute {
  /** Absent when the mapping accepts any. */
  verb?: string;
  path: string;
  variables: PathVariable[];
  /** As Spring writes them: `kind=book`, `draft`, `!draft`. */
  params: string[];
  headers: string[];
  consumes: string[];
  produces: string[];
  /** The API version that the mapping states. Of a baseline such as `1.2+`, its start. */
  mappedVersion?: string;
  version?: RouteVersion;
  /** Why it cannot be called for certain. */
  problem?: string;
}

/** The API version that a request must carry, and where. */
export interface RouteVersion {
  value: string;
  source: "header" | "query" | "path";
  name: string;
}

export interface PathVariable {
  name: string;
  regex?: string;
  /** It stands for `**` or `{*rest}`, which match several segments. */
  isRest: boolean;
}

/** Something a caller sends. `bean` is a bean's property, which binds from the query or a form alike. */
export interface Input extends BoundField {
  source: "path" | "query" | "header" | "cookie" | "bean" | "part" | "body";
  /** Of a part, or the one that suits a body. */
  mediaType?: string;
  /** The one key that a JSON body stands under. */
  rootName?: string;
  /** Its one allowed value is always sent. */
  isFixed?: boolean;
}

/** What describing the handlers of one application takes. */
export interface Describers {
  application: Application;
  /** For what is sent, and for what comes back. */
  json: JsonSchemas;
  replies: JsonSchemas;
  binder: BinderSchemas;
  effects: EffectTracer;
  isInjected: (parameter: HandlerParameter) => boolean;
}
