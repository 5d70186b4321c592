const reply = (schema: object): object => ({
  200: { description: "OK", content: { "application/json": { schema } } },
});
const ENVELOPE = reply({ $ref: "#/components/schemas/Result" });
const ID = [
  { name: "id", in: "path", required: true, schema: { type: "integer", format: "int64" } },
];

function operation(tag: string, operationId: string, parameters: object[] = []): object {
  return { tags: [tag], operationId, parameters, responses: ENVELOPE };
}

/** A small API with an envelope and no base URL, so that it raises every question. */
export const SHOP = {
  openapi: "3.1.0",
  info: { title: "Shop", version: "1" },
  paths: {
    "/admin/users": { get: operation("admin", "listUsers") },
    "/pets": { get: operation("宠物", "listPets"), post: operation("宠物", "addPet") },
    "/pets/categories": { get: operation("宠物", "listCategories") },
    "/pets/{id}": {
      get: operation("宠物", "getPet", ID),
      delete: operation("宠物", "deletePet", ID),
    },
  },
  components: {
    schemas: {
      Result: {
        type: "object",
        properties: { code: { type: "integer" }, msg: { type: "string" }, data: {} },
      },
    },
  },
};
