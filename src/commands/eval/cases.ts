import { readFileSync } from "node:fs";
import * as z from "zod";
import { fail, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import { decodeText } from "../../compiler/input/decode.js";
import { checkPart } from "../../compiler/manifest/issues.js";
import { readYamlTree, type YamlTree } from "../../compiler/manifest/yaml-tree.js";
import { isFile } from "../project/compile.js";

export const EVALS = "evals.yaml";

const Case = z.strictObject({
  ask: z.string().min(1),
  calls: z
    .array(z.strictObject({ tool: z.string(), args: z.record(z.string(), z.unknown()).optional() }))
    .optional(),
  never: z.array(z.string()).optional(),
});
export type Case = z.infer<typeof Case>;

const Evals = z.strictObject({ cases: z.array(Case).min(1) });

export interface Cases {
  cases: Case[];
  locate: YamlTree["locate"];
}

export function readCases(file: string): Cases {
  if (!isFile(file)) {
    fail({
      code: "no-evals",
      message: "There is no such file.",
      fix: "Write it with `cases:`, each with an `ask` and its `calls: [{ tool: <name> }]`.",
      location: { file },
    });
  }
  const tree = readYamlTree(decodeText(readFileSync(file), file).text, file);
  const { value, diagnostics } = checkPart(Evals, tree.value, [], tree);
  const problems = [...tree.diagnostics, ...diagnostics];
  if (!value || problems.length > 0) throw new KilnError(problems);
  return { cases: value.cases, locate: tree.locate };
}

/** A misspelt tool would fail its case for ever, and under `never` would pass it for ever. */
export function checkTools({ cases, locate }: Cases, known: string[]): void {
  const problems = cases.flatMap(({ calls = [], never = [] }, index) =>
    [...calls.map(({ tool }) => tool), ...never]
      .filter((tool) => !known.includes(tool))
      .map((tool) => ({
        severity: "error" as const,
        code: "unknown-tool",
        message: `The server has no tool "${tool}".`,
        fix: suggest(tool, known),
        location: locate(["cases", index]),
      })),
  );
  if (problems.length > 0) throw new KilnError(problems);
}
