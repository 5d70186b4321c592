import { afterAll, expect, it } from "vitest";
import type { ScaffoldOptions } from "../../../src/commands/create/options.js";
import { settle } from "../../../src/commands/create/scaffold.js";
import { seedFromSources } from "../../../src/commands/create/from-source.js";
import { workspace } from "../../support/project.js";
import { SHOP } from "../wizard/shop.js";

const space = workspace();
afterAll(() => space.remove());

async function draft(spec: object, options: Partial<ScaffoldOptions> = {}): Promise<string> {
  const from = space.write("spec.json", spec);
  return (await seedFromSources(settle({ from, dir: space.dir, ...options }))).manifest.text;
}

function taking(field: object, title = "OpenAPI definition"): object {
  const self = { $ref: "#/components/schemas/Claim" };
  const requestBody = { content: { "application/json": { schema: self } } };
  return {
    openapi: "3.1.0",
    info: { title, version: "v0" },
    paths: { "/claims": { post: { requestBody, responses: {} } } },
    components: {
      schemas: {
        Claim: {
          properties: { parent: self, at: { type: "string", format: "date-time", ...field } },
        },
      },
    },
  };
}

it("raises the date format only where a Spring service's is unknown", async () => {
  expect(await draft(taking({}))).toContain("# dates:");
  expect(await draft(taking({}), { envelope: "ruoyi" })).not.toContain("# dates:");
  expect(await draft(taking({ example: "2024-01-02 03:04:05" }))).not.toContain("# dates:");
  expect(await draft(taking({ readOnly: true }))).not.toContain("# dates:");
  expect(await draft(taking({}, "Not Spring"))).not.toContain("# dates:");
});

it("completes a noticed envelope from its success codes", async () => {
  expect(await draft(SHOP, { envelopeSuccess: "0, 007" })).toMatch(
    /success:\s+\[?-? ?0,?\s+-? ?"007"/,
  );
  await expect(draft(SHOP, { envelopeSuccess: "," })).rejects.toThrow("is empty");
  await expect(draft(taking({}), { envelopeSuccess: "0" })).rejects.toThrow("none was noticed");
});
