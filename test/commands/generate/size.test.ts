import { existsSync } from "node:fs";
import { hash } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expandShared } from "../../../src/base/shared-json.js";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { shallowJson, sharingJson } from "../../../src/compiler/emit/json.js";
import { listingsIn } from "../../../src/conventions/runtime-package.js";
import { put, read } from "../../compiler/write/support.js";
import { shop, type Sketch, specOf } from "./support.js";

const LOCK = "mcpkiln.lock";
const LISTINGS = "src/generated/listings/pets.json";
const MANIFEST = "version: 1\nname: shop\napi:\n  source: ../spec.json\ntools:\n";
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

it("reads back whatever JSON it prints", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue(), { minLength: 1 }), fc.nat(4), (values, depth) => {
      const list = Array.from({ length: 300 }, (_, at) => ({
        text: "long enough to be shared ".repeat(3),
        value: values[at % values.length],
      }));
      for (const value of [list, { list }]) {
        const plain: unknown = JSON.parse(JSON.stringify(value));
        expect(JSON.parse(shallowJson(value, depth + 1))).toEqual(plain);
        expect(expandShared(JSON.parse(sharingJson(value, depth + 1)))).toEqual(plain);
      }
    }),
    { numRuns: 15 },
  );
});

describe("a large server", () => {
  const names = Array.from({ length: 80 }, (_, at) => `kind${at}`);
  const manifest = MANIFEST + names.map((name) => `  ${name}: GET /pets/${name}\n`).join("");
  const spec = (lastType = "integer") =>
    specOf(
      Object.fromEntries(
        names.map((name) => {
          const query = { weight: name === "kind79" ? lastType : "integer" };
          return [`GET /pets/${name}`, { query }];
        }),
      ),
    );
  const onlyChange = [{ name: "kind79", breaking: true }];

  it("writes a repeated value once, and still lists and compares each tool", async () => {
    const root = await shop(manifest, spec());
    expect(read(root, LOCK).match(/query\.weight/g)).toHaveLength(1);
    expect(read(root, LISTINGS).match(/readOnlyHint/g)).toHaveLength(1);
    const module = { default: JSON.parse(read(root, LISTINGS)) };
    const group = { listings: async () => module };
    for (const listings of [await listingsIn(group), await listingsIn(group)])
      expect(listings.map(({ definition }) => definition.annotations.readOnlyHint)).toEqual(
        names.map(() => true),
      );

    put(root, "../spec.json", spec("boolean"));
    expect((await generateProject(root)).changes).toMatchObject(onlyChange);
  });

  it("opens with a lock and listings of version 2, and still tells an edit", async () => {
    const root = await shop(manifest, spec());
    const [lock, listings] = [LOCK, LISTINGS].map((path) =>
      expandShared(JSON.parse(read(root, path))),
    );
    const spaced = `${JSON.stringify(listings, undefined, 2)}\n`;
    lock.files[LISTINGS] = spaced.split("\n  },\n").map((it) => hash("sha256", it).slice(0, 12));
    put(root, LOCK, JSON.stringify({ ...lock, lockVersion: 2 }, undefined, 2));

    put(root, LISTINGS, spaced.replace("kind7", "kind_7"));
    await expect(generateProject(root)).rejects.toThrow(/was edited/);

    put(root, LISTINGS, spaced);
    put(root, "../spec.json", spec("boolean"));
    const { changes, diagnostics } = await generateProject(root);
    expect(changes).toMatchObject(onlyChange);
    expect(diagnostics.filter(({ code }) => code.endsWith("-lock"))).toEqual([]);
    expect(read(root, LOCK)).toContain('"lockVersion": 3');
  });
});

it("types a reply for a handler that uses it, and for code that imports it", async () => {
  const record = (properties: object) => ({ type: "object", properties });
  const operations: Sketch = {
    "GET /pets": { reply: ref("Pet") },
    "GET /orders": { reply: ref("Order") },
    "GET /shops": { reply: record({ owner: ref("Owner") }) },
  };
  const text = { type: "string" };
  const schemas = {
    Pet: record({ name: text }),
    Order: record({ line: ref("Line") }),
    Line: record({ sku: text }),
    Owner: record({ name: text }),
  };
  const root = await shop(
    `${MANIFEST}  list_pets: { operation: GET /pets, handler: true }\n  list_orders: GET /orders\n  list_shops: GET /shops\n`,
    specOf(operations, schemas),
  );
  const typed = () =>
    Object.keys(schemas).filter((name) =>
      existsSync(join(root, `src/generated/schemas/${name.toLowerCase()}.ts`)),
    );
  expect(typed()).toEqual(["Pet"]);

  put(root, "src/lib/sum.ts", 'import type { Order } from "../generated/schemas/order.js";');
  await generateProject(root);
  expect(typed()).toEqual(["Pet", "Order", "Line"]);

  put(root, "test/shops.test.ts", "import type * as shops from '../src/generated/tools/shops.js';");
  await generateProject(root);
  expect(typed()).toEqual(Object.keys(schemas));
  expect(read(root, "src/generated/tools/shops.ts")).toContain("export type ListShopsReply");
});
