import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { EVALS, readCases } from "../commands/eval/cases.js";
import { type EvalOptions, runCases } from "../commands/eval/eval.js";
import { formatEval, readRates, reportOf } from "../commands/eval/report.js";
import { printJson, tell } from "../commands/terminal.js";
import { KilnError, UsageError } from "../compiler/diagnostics/diagnostic.js";

interface EvalFlags extends Omit<EvalOptions, "say" | "repeat"> {
  file?: string;
  repeat?: string;
  save?: string;
  compare?: string;
  json?: boolean;
}

export async function run(dir = ".", flags: EvalFlags = {}): Promise<number> {
  const { repeat = "1", save, compare } = flags;
  if (!/^[1-9]\d*$/.test(repeat)) throw new UsageError("--repeat takes a whole number above 0.");
  try {
    const cases = readCases(flags.file ?? join(dir, EVALS));
    const before = compare === undefined ? undefined : readRates(compare);
    const results = await runCases(resolve(dir), cases, {
      ...flags,
      repeat: Number(repeat),
      say: tell,
    });
    const report = reportOf(results, before);
    if (flags.json) printJson(report);
    else process.stdout.write(formatEval(report));
    if (save !== undefined) writeFileSync(save, `${JSON.stringify(report, undefined, 2)}\n`);
    return report.ok ? 0 : 1;
  } catch (error) {
    if (flags.json && error instanceof KilnError)
      printJson({ ok: false, diagnostics: error.diagnostics });
    throw error;
  }
}
