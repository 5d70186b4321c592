import { isError } from "../../src/compiler/diagnostics/diagnostic.js";
import { parseManifest } from "../../src/compiler/manifest/parse.js";
import { planServer } from "../../src/compiler/plan/plan.js";
import type { Plan, PreviousBindings } from "../../src/compiler/plan/server.js";
import { lowerApi } from "../../src/compiler/api/lower.js";
import type { Api } from "../../src/compiler/api/api.js";
import { DIALECTS } from "../../src/commands/project/frameworks.js";

export const text = { type: "string" };

export function json(schema: object, required = true): object {
  return { required, content: { "application/json": { schema } } };
}

export function object(properties: object, required: string[] = []): object {
  return { type: "object", properties, required };
}

/** An OpenAPI 3.1 document from operations by route. Path parameters are declared for them. */
export function specOf(operations: Record<string, Record<string, unknown>>, rest: object = {}) {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [route, operation] of Object.entries(operations)) {
    const [method = "", path = ""] = route.split(" ");
    const parameters = [...path.matchAll(/\{(.+?)\}/g)].map(([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: text,
    }));
    paths[path] = { ...paths[path], parameters, [method.toLowerCase()]: operation };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Test", version: "1" },
    servers: [{ url: "https://api.example.test/v1" }],
    paths,
    ...rest,
  };
}

export function apiOf(...args: Parameters<typeof specOf>): Api {
  return lowerApi(specOf(...args), {}, () => {});
}

/** Plans a manifest whose first three lines are given here, so `body` starts on line 4. */
export function planOf(body: string, api: Api, previous?: PreviousBindings): Plan {
  const manifest = parseManifest(
    `version: 1\nname: test\napi: { source: spec.yaml }\n${body}`,
    "mcp.yaml",
  );
  return planServer({
    manifest,
    api,
    dialects: DIALECTS,
    previous,
    hasFile: (path) => path === "data/here.md",
  });
}

export function errorsOf({ diagnostics }: Pick<Plan, "diagnostics">): string[] {
  return diagnostics
    .filter(isError)
    .map(({ code, location }) => `${location?.line}:${location?.column} ${code}`);
}
