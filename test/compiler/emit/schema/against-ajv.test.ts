import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, it } from "vitest";
import { conforms } from "../../../../src/compiler/api/schema/conforms.js";
import { Advertiser } from "../../../../src/compiler/plan/schema/advertise.js";
import { Sampler } from "../../../../src/compiler/emit/samples/sampler.js";
import { advertiseZod } from "../../../../src/runtime/schema/advertise.js";
import { accepts } from "../../../../src/wire/schema/values.js";
import { hostProblems } from "../../plan/schema/host-rules.js";
import { instance, schema } from "./arbitraries.js";
import { lowerInput, ref, zodOf } from "./support.js";

it("emitted Zod refuses nothing that Ajv accepts, and agrees with it on 95% of values", () => {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } });
  // Its tracking of evaluated properties, which these schemas never need, crashes on some of them.
  ajv.opts.unevaluated = false;
  let [total, agreed] = [0, 0];
  fc.assert(
    fc.property(schema, fc.array(instance, { minLength: 25, maxLength: 25 }), (Root, values) => {
      const isValid = ajv.compile({ ...ref("Root"), components: { schemas: { Root } } });
      const lowered = lowerInput({ value: ref("Root") }, { Root });
      const zod = zodOf(lowered);
      for (const value of values) {
        const isAccepted = accepts(zod, { value });
        const mustPass = isValid(value) || conforms(lowered.schema, { value }, lowered.named);
        if (mustPass) expect(isAccepted, JSON.stringify(value)).toBe(true);
        total += 1;
        agreed += Number(isAccepted === isValid(value));
      }
      const sample = new Sampler(lowered.named).input(lowered.schema);
      if (sample) expect(accepts(zod, sample.value)).toBe(true);
      expect(hostProblems(advertiseZod(zod))).toEqual([]);
      expect(hostProblems(new Advertiser(lowered.named).input(lowered.schema))).toEqual([]);
    }),
    { seed: Number(process.env.SEED ?? 20_240_301), numRuns: Number(process.env.RUNS ?? 120) },
  );
  expect(agreed / total).toBeGreaterThan(0.95);
});
