import type { OperationObject, ParameterObject } from "../../../compiler/openapi/document.js";
import { setParameters } from "../../../compiler/openapi/objects.js";
import { operationsOf, parametersOf } from "../../../compiler/openapi/walk.js";
import { repeatsBasePath } from "../detect.js";
import type { Repair } from "./repair.js";

export const contextPath: Repair = {
  summary: "took the context path off the server's URL, since every path has it",
  document: (document) =>
    (document.servers ?? []).flatMap((server, index) => {
      if (server.url === undefined) return [];
      const [, origin = "", path = ""] =
        /^((?:[a-z]+:)?\/\/[^/]*)?(.*?)\/*$/i.exec(server.url) ?? [];
      if (!repeatsBasePath(document, path)) return [];
      server.url = origin || "/";
      return [`/servers/${index}`];
    }),
};

/** springfox names a tag after each class that serves a route, Boot's own included. */
const OWNERS: [tag: RegExp, what: string][] = [
  [/^basic-error-controller$/, "Spring Boot's error page"],
  [/^(operation-handler|web-mvc-links-handler|[a-z-]+-mvc-endpoint)$/, "part of the Actuator"],
];

export const frameworkRoutes: Repair = {
  summary: "set aside Spring Boot's own routes",
  operation({ operation }) {
    const owner = OWNERS.find(([pattern]) => operation.tags?.some((tag) => pattern.test(tag)));
    if (!owner || operation["x-unsupported"]) return false;
    operation["x-unsupported"] = `it is ${owner[1]}`;
    return true;
  },
};

/** Spring's tools copy a closing `/**` into the spec, where it is not a path variable. */
export const wildcards: Repair = {
  summary: "gave a closing ** an argument for the rest of the path",
  document(document) {
    const renamed = new Map<string, string>();
    for (const entry of operationsOf(document)) {
      const { path, operation } = entry;
      const name = path.includes("{path}") ? "path_" : "path";
      const filled = path.replace("**", `{${name}}`);
      if (!/^[^*]*\/\*\*$/.test(path) || Object.hasOwn(document.paths, filled)) continue;
      const rest: ParameterObject = {
        name,
        in: "path",
        required: true,
        description: "The rest of the path. It may hold slashes.",
        "x-style": "spring",
        schema: { type: "string" },
      };
      setParameters(document, entry, [...parametersOf(document, entry), rest]);
      if (operation["x-unsupported"]?.includes("**")) delete operation["x-unsupported"];
      renamed.set(path, filled);
    }
    document.paths = Object.fromEntries(
      Object.entries(document.paths).map(([path, item]) => [renamed.get(path) ?? path, item]),
    );
    return operationsOf(document)
      .filter(({ path }) => [...renamed.values()].includes(path))
      .map(({ pointer }) => pointer);
  },
};

const METHODS = ["get", "head", "post", "put", "patch", "delete", "options"] as const;

/** A `@RequestMapping` with no method is listed under every one, which would be seven tools for one handler. */
export const anyMethod: Repair = {
  summary: "kept one method of a handler that answers all of them",
  operation({ path, pathItem, route, operation }) {
    const handlers = new Set(METHODS.map((method) => handlerOf(pathItem[method])));
    if (handlers.size > 1 || handlers.has(undefined)) return false;
    const sole = `${pathItem.post?.requestBody === undefined ? "GET" : "POST"} ${path}`;
    if (sole === route || operation["x-unsupported"]) return false;
    operation["x-unsupported"] = `it is the same handler as ${sole}`;
    return true;
  },
};

/** The Java method's name, less what springfox and springdoc add to tell the copies apart. */
function handlerOf(operation: OperationObject | undefined): string | undefined {
  return operation?.operationId?.replace(/(Using[A-Z]+)?(_\d+)*$/, "");
}
