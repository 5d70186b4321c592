import { join } from "node:path";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { put, scratch } from "../../compiler/write/support.js";

export interface OperationSketch {
  id?: string;
  tag?: string;
  /** The types of its optional query parameters. */
  query?: Record<string, string>;
  body?: object;
  reply?: object;
  deprecated?: boolean;
}

export type Sketch = Record<string, OperationSketch>;

/** A spec with these operations, by route. */
export function specOf(operations: Sketch, schemas: object = {}): string {
  const paths: Record<string, object> = {};
  const json = (schema?: object) => schema && { content: { "application/json": { schema } } };
  for (const [route, { id, tag, query = {}, body, reply, deprecated }] of Object.entries(
    operations,
  )) {
    const [method = "", path = ""] = route.split(" ");
    const parameters = [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      ...Object.entries(query).map(([name, type]) => ({ name, in: "query", schema: { type } })),
    ];
    const operation = {
      operationId: id,
      tags: [tag ?? path.split("/")[1]],
      deprecated,
      parameters,
      requestBody: body && { required: true, ...json(body) },
      responses: { 200: { description: "OK", ...json(reply) } },
    };
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation };
  }
  const servers = [{ url: "http://127.0.0.1:9" }];
  return JSON.stringify({
    openapi: "3.1.0",
    info: { title: "Shop", version: "1" },
    servers,
    paths,
    components: { schemas },
  });
}

export const SHOP: Sketch = {
  "GET /pets": { id: "listPets", query: { kind: "string" } },
  "GET /pets/{id}": {
    id: "getPet",
    reply: { type: "object", properties: { name: { type: "string" } } },
  },
  "GET /orders": { id: "listOrders" },
};

export const MANIFEST = `version: 1
name: shop
api:
  source: ../spec.json

tools:
  # orders
  list_orders: GET /orders

  # pets
  list_pets: GET /pets # the busy one
  get_pet:
    operation: GET /pets/{id}
    description: Ours.
    handler: true
`;

/** A generated project, with its spec beside it. */
export async function shop(
  manifest: string | Uint8Array = MANIFEST,
  spec = specOf(SHOP),
): Promise<string> {
  const root = join(scratch(), "shop");
  put(root, "mcp.yaml", manifest);
  put(root, "../spec.json", spec);
  await generateProject(root);
  return root;
}

/** Replaces operations of the spec. Null removes one. */
export function release(root: string, changes: Record<string, OperationSketch | null>): void {
  const operations = Object.entries({ ...SHOP, ...changes }).filter(
    ([, sketch]) => sketch !== null,
  );
  put(root, "../spec.json", specOf(Object.fromEntries(operations) as Sketch));
}
