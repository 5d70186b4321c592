import { resolve } from "node:path";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { printJson, saveText, tell } from "../terminal.js";
import { formatHtml } from "./report/html.js";
import { formatJunit } from "./report/junit.js";
import { formatSummary } from "./report/summary.js";
import type { VerifyResult } from "./result.js";
import { verifyProject } from "./verify.js";

interface VerifyFlags {
  set?: string[];
  include?: string[];
  maxRequests?: string;
  writes?: string[];
  fix?: boolean;
  json?: boolean;
  junit?: string;
  html?: string;
}

const INTERRUPTED = 130;

export async function run(dir = ".", flags: VerifyFlags = {}): Promise<number> {
  const { include = [], writes = [], fix = false, maxRequests = "2000" } = flags;
  if (!/^[1-9]\d*$/.test(maxRequests))
    throw new UsageError(`--max-requests is "${maxRequests}".`, "Give a whole number, from 1.");
  const set = new Map(flags.set?.map(readSetting));

  const stop = new AbortController();
  // A second signal ends the process as usual.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  const options = { set, include, writes, fix, most: Number(maxRequests), signal: stop.signal };
  const result = await verifyProject(resolve(dir), options);

  // A file that cannot be written must not cost the findings, so they are printed first.
  if (flags.json) printJson({ ...result, server: undefined });
  else process.stdout.write(formatSummary(result));
  saveReports(result, flags);
  return result.stopped === "interrupted" ? INTERRUPTED : Number(!result.ok);
}

/** A fault never echoes the flag, which may hold a real value. */
function readSetting(text: string, index: number): [string, string] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (name && value) return [name.trim(), value];
  throw new UsageError(
    `--set number ${index + 1} is not a name and a value.`,
    "Write it as --set owner=acme.",
  );
}

function saveReports(result: VerifyResult, files: { junit?: string; html?: string }): void {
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
