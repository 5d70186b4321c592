import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { assembleSource } from "../../../src/compiler/openapi/assemble.js";
import { parseSpec } from "../../../src/compiler/openapi/parse.js";
import { isObject, type JsonObject, valueAtPointer } from "../../../src/base/json.js";
import { accepts } from "../../../src/wire/schema/values.js";
import { lower, ref, zodOf } from "../../compiler/emit/schema/support.js";

const SUITE = new URL("../../../../shared/json-schema-suite/", import.meta.url);
const ROOT = "#/components/schemas/Root";

/** References to other documents, dynamic references, and vocabularies that are themselves remote. */
const LEFT_OUT_FILES = ["refRemote.json", "dynamicRef.json", "vocabulary.json"];
const LEFT_OUT = /\$dynamicRef|"\$ref":"https?:\/\/json-schema\.org/;

interface Group {
  description: string;
  schema: unknown;
  tests: { description: string; data: unknown; valid: boolean }[];
}

function groupsOf(draft: string): Group[] {
  return readdirSync(new URL(draft, SUITE))
    .filter((name) => name.endsWith(".json") && !LEFT_OUT_FILES.includes(name))
    .flatMap(
      (name) => JSON.parse(readFileSync(new URL(`${draft}/${name}`, SUITE), "utf8")) as Group[],
    )
    .filter(({ schema }) => !LEFT_OUT.test(JSON.stringify(schema)));
}

/** Moves the schema's own pointers to where it stands in a spec. An `$id` does that by itself. */
function rebased(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(rebased);
  if (!isObject(node) || typeof node.$id === "string") return node;
  const entries = Object.entries(node).map(([key, value]) => {
    if (key === "$ref" && typeof value === "string")
      return [key, value.replace(/^#(?=\/|$)/, ROOT)];
    return [key, key === "enum" || key === "const" ? value : rebased(value)];
  });
  return Object.fromEntries(entries);
}

/** The schema's way through the product: a spec, the source stage, lowering, and emitted code. */
async function validatorFor(schema: unknown, openapi: string): Promise<(data: unknown) => boolean> {
  const components = { schemas: { Root: rebased(schema) } };
  const spec = { openapi, info: { title: "Suite", version: "1" }, paths: {}, components };
  const parsed = parseSpec(Buffer.from(JSON.stringify(spec)), "suite.json");
  const origin = { kind: "file", location: "suite.json" } as const;
  const { document } = await assembleSource(parsed, origin, { cwd: process.cwd() });
  const zod = zodOf(
    lower(ref("Root"), valueAtPointer(document, "/components/schemas") as JsonObject),
  );
  return (data) => accepts(zod, data);
}

describe.each([
  ["draft2020-12", "3.1.0"],
  ["draft4", "3.0.3"],
])("emitted Zod on the JSON Schema Test Suite, %s", (draft, openapi) => {
  it("refuses no valid instance, and agrees on at least 95% of all", async () => {
    const refused: string[] = [];
    const admitted: string[] = [];
    let total = 0;
    for (const group of groupsOf(draft)) {
      const isValid = await validatorFor(group.schema, openapi);
      for (const { description, data, valid } of group.tests) {
        total += 1;
        if (isValid(data) !== valid)
          (valid ? refused : admitted).push(`${group.description}: ${description}`);
      }
    }
    const agreed = total - refused.length - admitted.length;
    console.log(
      `${draft}: agrees on ${agreed} of ${total} (${((100 * agreed) / total).toFixed(1)}%)`,
    );
    expect(total).toBeGreaterThan(500);
    expect(refused).toEqual([]);
    expect(agreed / total, admitted.join("\n")).toBeGreaterThanOrEqual(0.95);
  });
});
