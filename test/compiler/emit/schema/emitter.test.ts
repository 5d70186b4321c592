import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { requestObject } from "../../../../src/compiler/api/schema/inspect.js";
import { SchemaLowerer } from "../../../../src/compiler/api/schema/lower.js";
import { nameSchemas } from "../../../../src/compiler/emit/schema/names.js";
import type { JsonObject } from "../../../../src/base/json.js";
import { schema as anySchema } from "./arbitraries.js";
import { emit, execute, lower, lowerInput, ref } from "./support.js";

const string = { type: "string" };

const PETS = {
  Pet: {
    type: "object",
    description: "An animal.",
    required: ["id", "name"],
    properties: {
      id: { type: "integer", format: "int64", readOnly: true },
      name: string,
      tag: ref("Tag"),
    },
  },
  Dog: { allOf: [ref("Pet"), { properties: { breed: string } }] },
  Tag: {
    type: "object",
    properties: { label: { ...string, description: "Shown on the collar." } },
  },
  Receipt: { type: "object", properties: { total: { type: "number" } } },
};

it("emits a file per schema, two forms only where they differ, and Zod only for inputs", () => {
  const { schema, named } = lowerInput({ dog: ref("Dog"), receipt: ref("Receipt") }, PETS);
  const files = emit(named, [
    (emitter, file) => {
      file.add(`export type Reply = ${emitter.type(schema, "reply", file)};`);
      return emitter.zod(schema.properties[0]!.schema, file);
    },
  ]);
  const declared = files
    .slice(1)
    .map((file) => [file.path, file.toString().match(/(?<=export )\w+ \w+/g)]);
  expect(Object.fromEntries(declared)).toEqual({
    "src/generated/schemas/dog.ts": ["type Dog", "type DogInput", "const DogInput"],
    "src/generated/schemas/pet.ts": ["type Pet", "type PetInput", "const PetInput"],
    "src/generated/schemas/receipt.ts": ["type Receipt"],
    "src/generated/schemas/tag.ts": ["type Tag", "const Tag"],
  });
  const text = files.join("\n");
  expect(text).toContain("export type Dog = Pet & { breed?: string; };");
  expect(text).toContain("...fieldsOf(PetInput)");
  expect(text).toContain("/** Shown on the collar. */");
  expect(text).toContain('.describe("Shown on the collar.")');
});

it("prints a body's properties by name, and defaults only when asked", () => {
  const { schema, named } = lower(ref("Pet"), PETS);
  const { object } = requestObject(schema, named)!;
  const sized = lowerInput({ size: { type: "integer", default: 20 } }).schema;
  const files = emit(named, [
    (emitter, file) => emitter.input(object, file, { includes: "Pet" }),
    (emitter, file) => emitter.input(sized, file),
    (emitter, file) => emitter.input(sized, file, { defaults: true }),
  ]);
  expect(files[0]!.toString()).toContain("z.strictObject({ ...fieldsOf(PetInput) })");
  const [pet, plain, defaulted] = execute(files);
  expect(
    [{ name: "Rex" }, {}, { name: "Rex", id: 1 }].map((v) => pet!.safeParse(v).success),
  ).toEqual([true, false, false]);
  expect(plain!.safeParse({}).success).toBe(false);
  expect(defaulted!.parse({})).toEqual({ size: 20 });
});

function namesOf(keys: string[], schemas: JsonObject = {}): Record<string, string> {
  const all = { ...Object.fromEntries(keys.map((key) => [key, string])), ...schemas };
  const lowerer = new SchemaLowerer({ components: { schemas: all } }, () => {});
  for (const key of keys)
    lowerer.lower(ref(key), "/paths/~1users~1{id}/get/responses/200/content/*~1*/schema");
  const names = [...nameSchemas(lowerer.named, ["Handler"])];
  return Object.fromEntries(
    names.map(([key, { identifier, path }]) => [key, `${identifier} ${path.slice(22)}`]),
  );
}

it("gives names that are safe in code and on any disk, in any order", () => {
  const keys = ["pet", "Pet", "PET", "aux", "Record", "Handler", "2fa", "a.b-c", "Page«List«Pet»»"];
  const names = namesOf(keys);
  expect(names).toEqual({
    pet: expect.stringMatching(/^Pet_\w{6} pet-\w{6}\.ts$/),
    Pet: expect.stringMatching(/^Pet/),
    PET: expect.stringMatching(/^PET/),
    aux: "Aux aux-api.ts",
    Record: "RecordModel record-model.ts",
    Handler: "HandlerModel handler-model.ts",
    "2fa": "Schema2fa schema2fa.ts",
    "a.b-c": "ABC abc.ts",
    "Page«List«Pet»»": "PageListPet page-list-pet.ts",
  });
  expect(new Set(Object.values(names).map((name) => name.split(" ")[1])).size).toBe(keys.length);
  expect(namesOf(keys.toReversed())).toEqual(names);
  expect(namesOf(["Pet", "pet"]).Pet).toBe(namesOf(["Pet"]).Pet);
});

it("names a Chinese schema after where it is used", () => {
  const schemas = {
    "Rest«用户»": { properties: { data: ref("用户") } },
    用户: { properties: { name: string } },
  };
  expect(namesOf(["Rest«用户»"], schemas)).toEqual({
    "Rest«用户»": "GetUsersByIdReplyRest get-users-by-id-reply-rest.ts",
    用户: "GetUsersByIdReplyRestData get-users-by-id-reply-rest-data.ts",
  });
});

const HOSTILE = "*/ `${x}` \"'\\ \u2028 @ts-ignore";
const AWKWARD = {
  ...PETS,
  Text: {
    description: HOSTILE,
    properties: JSON.parse(
      '{"__proto__":{"type":"string"},"constructor":{"type":"integer"}}',
    ) as unknown,
    additionalProperties: { enum: [HOSTILE, "__proto__"], default: HOSTILE },
    patternProperties: { "^/\n\u2028": string },
  },
  Upload: {
    type: "object",
    properties: { scan: { ...string, format: "binary" }, at: { ...string, format: "date-time" } },
  },
  Tree: {
    type: "object",
    additionalProperties: { anyOf: [ref("Tree"), { type: "array", items: ref("Tree") }] },
  },
};

it("emits code that type-checks, for awkward and for random schemas", () => {
  const root = mkdtempSync(join(tmpdir(), "mcpkiln-schemas-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const random = fc.sample(anySchema, { seed: 7, numRuns: 40 }).map((each, n) => {
    const name = `Random${n}`;
    return [name, JSON.parse(JSON.stringify(each).replaceAll("Root", name)) as unknown] as const;
  });
  const schemas = { ...AWKWARD, ...Object.fromEntries(random) };
  const { schema, named } = lowerInput(
    Object.fromEntries(Object.keys(schemas).map((name) => [name, ref(name)])),
    schemas,
  );
  const files = emit(named, [
    (emitter, file) => {
      file.add(`export type Reply = ${emitter.type(schema, "reply", file)};`);
      return emitter.input(schema, file);
    },
  ]);
  for (const file of files) {
    mkdirSync(dirname(join(root, file.path)), { recursive: true });
    writeFileSync(join(root, file.path), file.toString());
  }
  symlinkSync(resolve("node_modules"), join(root, "node_modules"), "junction");
  mkdirSync(join(root, "vendor"));
  symlinkSync(resolve("dist/vendor"), join(root, "vendor/mcpkiln-runtime"), "junction");
  const compilerOptions = {
    noEmit: true,
    declaration: false,
    noUnusedLocals: true,
    rootDir: ".",
    preserveSymlinks: true,
  };
  const config = { extends: resolve("tsconfig.json"), compilerOptions, include: ["src/generated"] };
  writeFileSync(join(root, "tsconfig.json"), JSON.stringify(config));
  writeFileSync(join(root, "package.json"), '{"type":"module"}');
  const tsc = spawnSync(
    process.execPath,
    [resolve("node_modules/typescript/bin/tsc"), "-p", root],
    { encoding: "utf8" },
  );
  expect({ status: tsc.status, output: tsc.stdout }).toEqual({ status: 0, output: "" });
});
