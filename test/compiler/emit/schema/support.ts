import { posix } from "node:path";
import { compileFunction } from "node:vm";
import { transformSync } from "esbuild";
import * as z from "zod";
import { SchemaLowerer } from "../../../../src/compiler/api/schema/lower.js";
import type {
  NamedSchemas,
  ObjectSchema,
  Schema,
} from "../../../../src/compiler/api/schema/schema.js";
import type { Diagnostic } from "../../../../src/compiler/diagnostics/diagnostic.js";
import { CodeFile } from "../../../../src/compiler/emit/code.js";
import { SchemaEmitter } from "../../../../src/compiler/emit/schema/emitter.js";
import * as builders from "../../../../src/runtime/generated.js";
import type { JsonObject } from "../../../../src/base/json.js";

export const ref = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` });

export interface Lowered {
  schema: Schema;
  named: NamedSchemas;
  warnings: Diagnostic[];
}

export function lower(node: unknown, schemas: JsonObject = {}): Lowered {
  const warnings: Diagnostic[] = [];
  const lowerer = new SchemaLowerer({ components: { schemas } }, (each) => warnings.push(each));
  return { schema: lowerer.lower(node, "/root"), named: lowerer.named, warnings };
}

/** A tool's arguments, all required, from their schemas. */
export function lowerInput(
  properties: JsonObject,
  schemas?: JsonObject,
): Lowered & { schema: ObjectSchema } {
  const lowered = lower({ type: "object", properties, required: Object.keys(properties) }, schemas);
  return { ...lowered, schema: lowered.schema as ObjectSchema };
}

export type Print = (emitter: SchemaEmitter, file: CodeFile) => string;

/** A module that exports a thunk for each printed schema, then the files that it needs. */
export function emit(named: NamedSchemas, prints: Print[]): CodeFile[] {
  const emitter = new SchemaEmitter(named, { reserved: [] });
  const entry = new CodeFile("src/generated/entry.ts");
  const thunks = prints.map((print) => `() => ${print(emitter, entry)}`);
  entry.add(`export const schemas = [\n${thunks.join(",\n")}];`);
  return [entry, ...emitter.files()];
}

/** Runs emitted modules against the runtime that the test itself has imported. */
export function execute(files: CodeFile[]): z.ZodType[] {
  const sources = new Map(files.map((file) => [file.path, file.toString()]));
  const modules = new Map<string, { exports: unknown }>([
    ["vendor/mcpkiln-runtime/generated.ts", { exports: builders }],
  ]);
  const load = (path: string): unknown => {
    let module = modules.get(path);
    if (!module) {
      modules.set(path, (module = { exports: {} }));
      const { code } = transformSync(sources.get(path) ?? "", { loader: "ts", format: "cjs" });
      const require = (specifier: string): unknown =>
        specifier === "zod" ? z : load(posix.join(path, "..", specifier).replace(/js$/, "ts"));
      compileFunction(code, ["module", "require"])(module, require);
    }
    return module.exports;
  };
  const { schemas } = load("src/generated/entry.ts") as { schemas: (() => z.ZodType)[] };
  return schemas.map((build) => build());
}

export function zodOf({ schema, named }: Pick<Lowered, "schema" | "named">): z.ZodType {
  return execute(emit(named, [(emitter, file) => emitter.zod(schema, file)]))[0]!;
}
