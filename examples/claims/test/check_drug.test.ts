import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { errorOf, useTestServer } from "../src/runtime/testing/index.js";
import definition from "../src/server.js";
import { setVariable, tempFolder } from "./support.js";

const server = useTestServer(definition);

const LUNG = { drug: "云杉替尼", diagnosis: "非小细胞肺癌" };
const STOMACH = { drug: "白鹭单抗", diagnosis: "胃癌" };
const POSITIVE = { name: "KRM", result: "positive" };
const NEGATIVE = { name: "KRM", result: "negative" };
const UNSURE = "insufficient_information";

it.each([
  [{ ...LUNG, markers: [POSITIVE] }, "covered", "clause/A1"],
  [{ drug: " ｙunshatinib", diagnosis: "nsclc", markers: [POSITIVE] }, "covered", "clause/A1"],
  [{ ...LUNG, markers: [NEGATIVE] }, "not_covered", "clause/A1"],
  [LUNG, UNSURE, "clause/A1"],
  [{ ...LUNG, markers: [POSITIVE, NEGATIVE] }, UNSURE, "clause/A1"],
  [{ ...LUNG, markers: [{ name: "TQX", result: "negative" }] }, UNSURE, "clause/A1"],
  [{ ...LUNG, diagnosis: "小细胞肺癌" }, "not_covered", "clause/A2"],
  [{ ...LUNG, diagnosis: "肺癌" }, UNSURE, "catalog"],
  [{ ...LUNG, drug: "云衫替尼" }, UNSURE, "catalog"],
  [{ ...STOMACH, region: "上海" }, "covered", "clause/B3"],
  [{ ...STOMACH, region: "北京" }, "not_covered", "clause/B2"],
  [STOMACH, UNSURE, "catalog"],
])("answers %j with %s, citing %s", async (args, decision, path) => {
  const uri = `drugs://${path}`;
  const { structuredContent } = await server.call("check_drug", args);
  expect(structuredContent).toMatchObject({ decision, citation: uri });

  const cited = path === "catalog" ? "# Drug catalogue" : path.replace("clause/", "Clause ");
  const { contents } = await server.client.readResource({ uri });
  expect(contents).toMatchObject([{ text: expect.stringContaining(cited) }]);
});

it("refuses a region that it does not know", async () => {
  const result = await server.call("check_drug", { ...LUNG, region: "广州" });
  expect(errorOf(result)).toMatchObject({ code: "INVALID_ARGUMENTS" });
});

it("has no resource for a clause that does not exist", async () => {
  const reading = server.client.readResource({ uri: "drugs://clause/Z9" });
  await expect(reading).rejects.toMatchObject({ data: { uri: "drugs://clause/Z9" } });
});

describe("the rules file", () => {
  const rules = readFileSync("data/drug-rules.json", "utf8");
  const rulesFile = (): string => setVariable("DRUG_RULES_FILE", join(tempFolder(), "rules.json"));

  it("takes effect as soon as it changes", async () => {
    const file = rulesFile();
    const decide = async (): Promise<unknown> =>
      (await server.call("check_drug", LUNG)).structuredContent;

    writeFileSync(file, `\uFEFF${rules}`);
    expect(await decide()).toMatchObject({ decision: UNSURE, rulesVersion: "2025.1" });
    writeFileSync(file, rules.replace(/,\s*"marker": "KRM"/, "").replace("2025.1", "2025.2"));
    expect(await decide()).toMatchObject({ decision: "covered", rulesVersion: "2025.2" });
  });

  it.each([
    ["is missing", undefined, "ENOENT"],
    ["is cut short", rules.slice(0, 200), "SyntaxError"],
    ["is not UTF-8", Buffer.from([0x22, 0xd4, 0xc6, 0x22]), "utf-8"],
    ["has no drugs", '{ "version": "1", "drugs": [] }', "drugs"],
    ["misspells a key", rules.replace('"marker"', '"markr"'), "markr"],
    ["uses an id twice", rules.replace('"A2"', '"A1"'), "more than one clause A1"],
    ["contradicts itself", rules.replace('"小细胞肺癌"', '"NSCLC"'), "more than one clause on"],
  ])("gives an error, and no decision, when it %s", async (_, content, problem) => {
    const file = rulesFile();
    if (content) writeFileSync(file, content);

    const result = await server.call("check_drug", LUNG);
    expect(errorOf(result)).toMatchObject({
      error: expect.stringContaining("nothing was decided"),
    });
    expect(server.logs.findLast((line) => line.problem)?.problem).toContain(problem);
    await expect(server.client.readResource({ uri: "drugs://catalog" })).rejects.toThrow("rules");
  });
});
