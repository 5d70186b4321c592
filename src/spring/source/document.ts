import { nonEmpty, pointerKeys } from "../../base/json.js";
import type { Location } from "../../compiler/diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import type { Application } from "./application.js";
import { CONTEXT_PATH, hasPlaceholder } from "./build/settings.js";
import { EffectTracer } from "./effects/tracer.js";
import type { Classpath } from "./model/classpath.js";
import { BinderSchemas } from "./schemas/binder-schemas.js";
import { Components } from "./schemas/components.js";
import { datesOf } from "./schemas/dates.js";
import { JsonSchemas } from "./schemas/json-schemas.js";
import { handlersOf, sharedBodies, writesBody } from "./spring-mvc/controllers.js";
import { envelopeFacts } from "./spring-mvc/envelopes.js";
import { readInjection } from "./spring-mvc/injected.js";
import { isHiddenFromDocs, specOperationOf, type Tag, tagOf } from "./spring-mvc/operation.js";
import { readPathPrefixes } from "./spring-mvc/prefixes.js";
import {
  type Endpoint,
  joinPaths,
  placeEndpoints,
  routesOf,
  withVersions,
} from "./spring-mvc/routes.js";
import { securitySchemesOf, tokenHeadersOf } from "./spring-mvc/security.js";

interface Described {
  document: OpenApiDocument;
  /** The place of the nearest operation, schema or property at or above a pointer. */
  locate: (pointer: string) => Location | undefined;
}

export function describeApplications(
  applications: Application[],
  title: string,
  classpath: Classpath,
): Described {
  const effects = new EffectTracer(classpath);
  const components = new Components();
  const parts = applications.map((application) => ({ application, url: serverUrl(application) }));
  const sole = parts.length === 1 ? parts[0] : undefined;
  const endpoints = parts.flatMap(({ application, url }) => {
    const own = endpointsOf(application, components, effects);
    for (const { operation, handler } of own) {
      components.locations.set(operation, handler.location);
      if (!sole)
        Object.assign(operation, { servers: [{ url }], "x-application": application.name });
    }
    return own;
  });

  const tags = new Map<string, Tag>(
    endpoints.map(({ handler }) => tagOf(handler)).map((tag) => [tag.name, tag]),
  );
  const schemes = Object.fromEntries(applications.flatMap(securitySchemesOf));
  const security = Object.keys(schemes).map((scheme) => ({ [scheme]: [] }));
  const tokenHeaders = sole && security.length === 0 ? tokenHeadersOf(sole.application) : [];
  const handlers = endpoints.map(({ handler }) => handler);
  const name = sole?.application.settings.get("spring.application.name");
  const document: OpenApiDocument = {
    openapi: "3.1.0",
    info: {
      title: name && !hasPlaceholder(name) ? name : (sole?.application.name ?? title),
      version: "1",
    },
    servers: parts.map(({ application, url }) => ({
      url,
      description: sole ? undefined : application.name,
    })),
    security: nonEmpty(security),
    tags: [...tags.values()],
    paths: placeEndpoints(endpoints),
    "x-dates": sole && datesOf(sole.application).defaults(),
    "x-credential-headers": nonEmpty(tokenHeaders),
    ...(sole && envelopeFacts(sole.application, handlers)),
  };
  const schemas = components.finish(document);
  document.components = security.length > 0 ? { schemas, securitySchemes: schemes } : { schemas };

  // The index is built now, because later stages rework the document in place.
  const places = new Map<string, Location>();
  const index = (node: unknown, keys: string[]): void => {
    if (typeof node !== "object" || node === null || keys.length > 5) return;
    const location = components.locations.get(node);
    if (location) places.set(keys.join("\n"), location);
    for (const [key, child] of Object.entries(node)) index(child, [...keys, key]);
  };
  index(document, []);
  const locate = (pointer: string): Location | undefined =>
    pointerKeys(pointer)
      .map((_, at, keys) => places.get(keys.slice(0, at + 1).join("\n")))
      .findLast(Boolean);
  return { document, locate };
}

function endpointsOf(
  application: Application,
  components: Components,
  effects: EffectTracer,
): Endpoint[] {
  const { classpath } = application;
  const handlers = application.controllers.flatMap((controller) => handlersOf(controller));
  const shared = sharedBodies(handlers);
  const describers = {
    application,
    json: new JsonSchemas(application, components, shared, "request"),
    replies: new JsonSchemas(application, components, shared, "reply"),
    binder: new BinderSchemas(application),
    effects,
    isInjected: readInjection(application),
  };
  const prefixOf = readPathPrefixes(application);
  const mapped = handlers.flatMap((handler) => {
    const { location } = handler;
    if (!writesBody(handler)) {
      const message = `${handler.controller.name}.${handler.name} renders a view, so it is not an endpoint.`;
      classpath.report({ severity: "info", code: "java-view-handler", message, location });
      return [];
    }
    if (isHiddenFromDocs(handler)) {
      classpath.warn({
        code: "java-hidden-endpoint",
        message: `${handler.controller.name}.${handler.name} is hidden from the API docs. It is served, so it is included.`,
        fix: "If it is internal, leave it out with --exclude, or under skip in mcp.yaml.",
        location,
      });
    }
    const routes = routesOf(handler, prefixOf(handler.controller), application);
    return routes.map((route) => ({ handler, route }));
  });
  return withVersions(mapped, application).map(({ handler, route }) => ({
    application,
    handler,
    route,
    ...specOperationOf(handler, route, describers),
  }));
}

function serverUrl({ settings, name, classpath }: Application): string {
  const setting = (...keys: string[]): string | undefined => {
    const value = settings.get(...keys);
    if (!value || !hasPlaceholder(value)) return value;
    classpath.warn({
      code: "java-settings",
      message: `${keys[0]} of ${name} is ${value}, which has no value in the source, so the base URL lacks it.`,
      fix: "Give the whole base URL with --base-url.",
    });
    return undefined;
  };
  const context = setting(...CONTEXT_PATH) ?? "";
  const servlet =
    setting("spring.mvc.servlet.path", "server.servlet.path", "server.servlet-path") ?? "";
  const secure =
    settings.get("server.ssl.key-store", "server.ssl.bundle", "server.ssl.certificate") &&
    settings.get("server.ssl.enabled") !== "false";
  const path = joinPaths(context, servlet).replace(/\/\*?$/, "");
  return `${secure ? "https" : "http"}://localhost:${Number(setting("server.port")) || 8080}${path}`;
}
