import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import type { Api, ApiOperation } from "../../../src/compiler/api/api.js";
import { requestObject } from "../../../src/compiler/api/schema/inspect.js";
import type { ObjectSchema } from "../../../src/compiler/api/schema/schema.js";
import { Advertiser } from "../../../src/compiler/plan/schema/advertise.js";
import { Sampler } from "../../../src/compiler/emit/samples/sampler.js";
import { readSource } from "../../../src/commands/project/frameworks.js";
import { buildApi } from "../../../src/commands/project/load.js";
import { advertiseZod } from "../../../src/runtime/schema/advertise.js";
import { checkArguments } from "../../../src/runtime/schema/check.js";
import { toWire } from "../../../src/runtime/schema/wire.js";
import { emit, execute, type Print } from "../../compiler/emit/schema/support.js";
import { hostProblems } from "../../compiler/plan/schema/host-rules.js";

const cwd = fileURLToPath(new URL("../../../../shared/specs/", import.meta.url));
const specs = readdirSync(cwd).filter((name) => /\.(?:json|ya?ml)$/.test(name));
const dates = { format: "yyyy-MM-dd HH:mm:ss", zone: "Asia/Shanghai" };

function inputOf({ parameters, body, pointer }: ApiOperation, api: Api): ObjectSchema {
  const spread = body && requestObject(body.schema, api.schemas)?.object.properties;
  const all = [...parameters, ...(spread ?? (body ? [{ ...body, name: "body" }] : []))];
  return {
    kind: "object",
    pointer,
    properties: [...new Map(all.map((each) => [each.name, each])).values()],
  };
}

it.each(specs)(
  "%s: every argument has a sample that its Zod and its listing accept",
  async (spec) => {
    const { api } = buildApi(await readSource(spec, { cwd }));
    const inputs = api.operations.map((operation) => inputOf(operation, api));
    const prints = inputs.map(
      (input): Print =>
        (emitter, file) =>
          emitter.input(input, file),
    );
    const schemas = execute(emit(api.schemas, prints));
    const sampler = new Sampler(api.schemas, { dates });
    const advertiser = new Advertiser(api.schemas);
    const ajv = new Ajv({
      strict: false,
      validateFormats: false,
      validateSchema: false,
      code: { optimize: false },
    });

    for (const [index, input] of inputs.entries()) {
      const [zod, { route }] = [schemas[index]!, api.operations[index]!];
      const names = input.properties.map(({ name }) => name);
      const sample = sampler.input(input, { also: names });
      expect.soft(Object.keys(sample?.value ?? {}).sort(), route).toEqual(names.toSorted());
      if (!sample) continue;
      expect
        .soft(toWire(zod, checkArguments(zod, sample.value), { dates }), route)
        .toEqual(sample.wire);
      const listed = advertiser.input(input, dates);
      expect.soft([...hostProblems(listed), ...hostProblems(advertiseZod(zod))], route).toEqual([]);
      expect.soft(ajv.validate(listed, sample.value) || ajv.errorsText(), route).toBe(true);
    }
  },
);
