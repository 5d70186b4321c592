import { saveText, tell } from "../../terminal.js";
import type { VerifyResult } from "../result.js";
import { formatHtml } from "./html.js";
import { formatJunit } from "./junit.js";

export function saveReports(result: VerifyResult, files: { junit?: string; html?: string }): void {
  for (const [flag, format] of [
    ["junit", formatJunit],
    ["html", formatHtml],
  ] as const) {
    const file = files[flag];
    if (file === undefined) continue;
    saveText(file, format(result), `--${flag}`);
    tell(`Wrote ${file}.`);
  }
}
