import { expect, it } from "vitest";
import { scaffoldProject } from "../../../../src/index.js";
import { json, object, specOf, text } from "../../../support/specs.js";
import { workspace } from "../../../support/project.js";

const space = workspace();
const ref = (index: number) => ({ $ref: `#/components/schemas/S${index}` });
const list = (items: object, minItems = 0) => ({ type: "array", items, minItems });

function chain(length: number, link: (next: object) => object): object[] {
  return [...Array.from({ length }, (_, index) => link(ref(index + 1))), object({ a: text })];
}

const CASES: Record<string, [schemas: object[], warnings: string[]]> = {
  "a short chain of references": [chain(50, (next) => next), []],
  "a long chain of references": [chain(2000, (next) => next), ["complex-schema"]],
  "a long chain of lists": [chain(2000, (next) => list(next)), ["complex-schema"]],
  "unions that share members": [
    chain(40, (next) => ({ oneOf: [next, { title: "Other", anyOf: [next, text] }] })),
    ["complex-schema"],
  ],
  "unions of lists": [
    chain(40, (next) => ({ anyOf: [list(next), list(next, 2)] })),
    ["complex-schema"],
  ],
  "nested repeats": [[{ ...text, pattern: "^((a{1000}){1000}){1000}$" }], []],
  "a slow pattern on a long sample": [[{ ...text, minLength: 9000, pattern: "^.+.+.+.+\\n$" }], []],
};

it.for(Object.entries(CASES))("generates from %s", async ([, [schemas, warnings]]) => {
  const spec = specOf(
    { "POST /things": { requestBody: json(object({ x: ref(0) }, ["x"])) } },
    { components: { schemas: Object.fromEntries(schemas.map((each, n) => [`S${n}`, each])) } },
  );
  const from = space.write("spec.json", spec);
  const { diagnostics } = await scaffoldProject({ dir: `${from}.out`, from });
  const located = diagnostics.filter(({ severity, location }) => severity !== "info" && location);
  expect(located.map(({ code }) => code)).toEqual(warnings);
});
