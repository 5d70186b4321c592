import * as fs from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { errorsOf, read } from "../../compiler/write/support.js";
import { MANIFEST, release, SHOP, shop } from "./support.js";

/** Gives the manifest after adoption, which must leave nothing for the next run to do. */
async function adopt(root: string): Promise<string> {
  await generateProject(root, { adopt: true });
  expect(await generateProject(root, { check: true })).toMatchObject({
    status: "unchanged",
    unassigned: [],
  });
  return read(root, "mcp.yaml");
}

it("adds newcomers under their tags, and skips the deprecated", async () => {
  const root = await shop();
  release(root, {
    "POST /orders": { id: "placeOrder" },
    "GET /toys": { id: "listToys" },
    "GET /old": { deprecated: true },
  });
  expect(await adopt(root)).toBe(
    `${MANIFEST.replace("GET /orders\n", "$&  place_order: POST /orders\n")}
  # toys
  list_toys: GET /toys

skip:
  - GET /old # deprecated
`,
  );
});

it("gives newcomers the prefix that the other tools have", async () => {
  const root = await shop(MANIFEST.replace(/list_|get_/g, "shop_$&"));
  release(root, { "GET /toys": { id: "listToys" } });
  expect(await adopt(root)).toContain("shop_list_toys: GET /toys");
});

it("keeps names that it would not give, and finds their prefix", async () => {
  const manifest = MANIFEST.replace(/(list|get)_(\w+)/g, "shop_$2_$1");
  const root = await shop(manifest);
  release(root, { "GET /toys": { id: "toys_list" } });
  const adopted = await adopt(root);
  expect(adopted).toContain("shop_list_toys: GET /toys");
  expect(adopted).toContain("shop_pets_list: GET /pets");
});

it("suggests a move, then follows it", async () => {
  const root = await shop();
  release(root, { "GET /pets/{id}": null, "GET /animals/{id}": SHOP["GET /pets/{id}"]! });
  expect(await errorsOf(generateProject(root))).toMatchObject([
    {
      fix: expect.stringContaining("It is now GET /animals/{id}."),
      location: { file: "mcp.yaml", line: 13 },
    },
  ]);
  expect(await adopt(root)).toBe(MANIFEST.replace("/pets/{id}", "/animals/{id}"));
});

it("comments out an entry whose operation is gone, and keeps its name from others", async () => {
  const root = await shop();
  release(root, {
    "GET /pets/{id}": null,
    "GET /v2/pets/{id}": { id: "getPet" },
    "GET /v3/pets/{id}": { id: "getPet" },
  });
  const manifest = await adopt(root);
  expect(manifest).toContain(`It may now be GET /v2/pets/{id} or GET /v3/pets/{id}.
  # get_pet:
  #   operation: GET /pets/{id}
  #   description: Ours.
  #   handler: true
`);
  expect(manifest).not.toMatch(/^ {2}get_pet:/m);
});

it("settles a collision in the newcomer's name", async () => {
  const body = { type: "object", properties: { kind: { type: "string" } } };
  const root = await shop();
  release(root, { "POST /pets": { id: "addPet", body } });
  await adopt(root);
  release(root, { "POST /pets": { id: "addPet", body, query: { kind: "string" } } });
  expect(await errorsOf(generateProject(root))).toMatchObject([{ code: "argument-collision" }]);
  const { changes } = await generateProject(root, { adopt: true });
  expect(changes).toMatchObject([
    { name: "add_pet", breaking: false, details: [{ kind: "added" }] },
  ]);
  expect(read(root, "mcp.yaml")).toContain("{ from: query.kind }");
});

it("pins an operationId that has passed to another route, also in uses", async () => {
  const manifest = `${MANIFEST.replace("GET /orders", "listOrders")}  audit:\n    description: Audits.\n    uses: [listOrders]\n`;
  const root = await shop(manifest);
  release(root, {
    "GET /orders": { id: "listPets" },
    "GET /pets": { ...SHOP["GET /pets"], id: "listOrders" },
  });
  expect(await adopt(root)).toBe(manifest.replaceAll("listOrders", "GET /orders"));
});

it("keeps the manifest's encoding and permissions", async () => {
  const encode = (text: string): Buffer =>
    Buffer.from(`\uFEFF# 北京\n${text}`.replaceAll("\n", "\r\n"), "utf16le");
  const root = await shop(encode(MANIFEST));
  const path = join(root, "mcp.yaml");
  fs.chmodSync(path, 0o600);
  const { mode } = fs.statSync(path);
  release(root, { "POST /pets": { id: "addPet" } });
  await adopt(root);
  expect(fs.readFileSync(path)).toEqual(encode(`${MANIFEST}  add_pet: POST /pets\n`));
  expect(fs.statSync(path).mode).toBe(mode);
});

it("keeps a skipped operation out when its path gains a version", async () => {
  const root = await shop(`${MANIFEST}skip:\n  - DELETE /pets/{id}\n  - /admin/**\n`);
  release(root, { "DELETE /v2/pets/{petId}": {}, "GET /api/admin/users": {} });
  const text = await adopt(root);
  expect(text).toContain("- DELETE /v2/pets/{petId} # moved from DELETE /pets/{id}");
  expect(text).toContain("- GET /api/admin/users # moved from /admin/**");
});
