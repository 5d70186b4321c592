import type { ApiOperation } from "../api/api.js";
import { type BoundOperation, type CapabilityPlan, readsBefore } from "../plan/server.js";
import { isFromEnvironment } from "../../wire/request/environment.js";
import { oneLine } from "../../base/line.js";

/** A label and its value, in Markdown. */
export type Fact = [label: string, value: string | undefined];

/** What a reviewer who reads no TypeScript needs to know of the requests that a capability makes. */
export function requestFacts({ operation, handler, input }: CapabilityPlan, quote = code): Fact[] {
  const describe = (label: string, { source }: BoundOperation): Fact[] => [
    [label, quote(source.route)],
    ["Source", originOf(source, quote)],
    ["Permission", source.permissions?.map(quote).join(", ")],
  ];
  const args = input.properties.map(
    ({ name, required }) => quote(name) + (required ? " (required)" : ""),
  );
  return [
    ...(operation ? describe("Route", operation) : []),
    ...(operation ? readsBefore(operation).flatMap((read) => describe("Reads first", read)) : []),
    ["Handler", handler && quote(handler.file)],
    ...(handler?.uses.flatMap((used) => describe("May call", used)) ?? []),
    ["Arguments", args.join(", ")],
    ["Set by the server", operation && fixedOf(operation, quote).join(", ")],
  ];
}

export const IN_CODE = "Defined in code";

/** The page less its line numbers and its section on code, which change although the generated code does not. */
export function withoutIncidentals(page: string): string {
  return page
    .replaceAll("\r\n", "\n")
    .replace(/^(- Source: .*):\d+`$/gm, "$1`")
    .replace(new RegExp(`^## ${IN_CODE}\n[^]*?^(?=## )`, "m"), "");
}

/** A code span. Its fence is longer than any run of backticks in the text. */
export function code(text: string): string {
  const line = oneLine(text);
  const longest = Math.max(0, ...Array.from(line.matchAll(/`+/g), ([run]) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest === 0 ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

function originOf({ origin }: ApiOperation, quote: typeof code): string | undefined {
  return (
    origin &&
    `${quote(origin.method.replace(/^.*\.(?=[^.]+\.[^.]+$)/, ""))} in ${quote(`${origin.file}:${origin.line}`)}`
  );
}

function fixedOf(
  { data: { parameters = [], body } }: BoundOperation,
  quote: typeof code,
): string[] {
  const fields = (body?.fixed ?? []).map(({ path, value }) => ({
    name: path.join(".") || "body",
    value,
  }));
  return [...parameters, ...fields]
    .filter(({ value }) => value !== undefined)
    .map(
      ({ name, value }) =>
        quote(name) + (isFromEnvironment(value) ? ` from ${quote(value.$env)}` : ""),
    );
}
