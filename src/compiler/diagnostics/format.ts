import { oneLine } from "../../base/line.js";
import { type Diagnostic, isError, type Location } from "./diagnostic.js";
import { groupBy } from "../../base/order.js";

const SHOWN_OF_A_KIND = 3;

function formatLocation({ file, line, column, pointer }: Location = {}): string {
  const place = [file, line, line && column].filter((part) => part !== undefined).join(":");
  return line === undefined && pointer ? `${place}#${pointer}` : place;
}

/** Warnings and notes grouped by kind, then every error, so that errors are nearest the prompt. */
export function formatDiagnostics(
  diagnostics: readonly Diagnostic[],
  options: { verbose?: boolean | undefined } = {},
): string {
  const warnings = diagnostics.filter((each) => !isError(each));
  const kinds = groupBy(warnings, ({ code }) => code);
  const limit = options.verbose ? Infinity : SHOWN_OF_A_KIND;
  return [
    ...[...kinds.values()].map((kind) => formatKind(kind, limit)),
    ...diagnostics.filter(isError).map(formatOne),
  ].join("");
}

function formatOne({ severity, message, fix, location }: Diagnostic): string {
  const head = [oneLine(formatLocation(location)), label(severity), indented(message)];
  return `${head.filter(Boolean).join(": ")}\n${fix ? `  ${indented(fix)}\n` : ""}`;
}

function formatKind(kind: Diagnostic[], limit: number): string {
  const [first] = kind;
  if (!first) return "";
  if (kind.length === 1) return formatOne(first);
  const shown = kind.slice(0, limit);
  const sharedFix = shown.every(({ fix }) => fix === first.fix) ? first.fix : undefined;
  const lines = shown.map(({ location, message, fix }) =>
    oneLine(
      `${[formatLocation(location), message].filter(Boolean).join(": ")} ${sharedFix ? "" : (fix ?? "")}`,
    ),
  );
  if (kind.length > limit) lines.push(`and ${kind.length - limit} more (--verbose lists them)`);
  if (sharedFix) lines.push(indented(sharedFix));
  const body = lines.map((line) => `  ${line}\n`).join("");
  return `${label(first.severity)}: ${first.code} (${kind.length})\n${body}`;
}

function label(severity: Diagnostic["severity"]): string {
  return severity === "info" ? "note" : severity;
}

/** Messages quote specs, whose control characters must not reach a terminal. */
function indented(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, " ").replaceAll("\n", "\n  ");
}
