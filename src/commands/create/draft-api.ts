import { snakeCase } from "../../base/case.js";
import { counted } from "../../base/plural.js";
import type { Api } from "../../compiler/api/api.js";
import { childrenOf, isReadOnlySchema } from "../../compiler/api/schema/inspect.js";
import { fail, type Report } from "../../compiler/diagnostics/diagnostic.js";
import { presetOf } from "../../compiler/dialects/dialect.js";
import type { DetectedEnvelope } from "../../compiler/dialects/envelope.js";
import { isUnder } from "../../compiler/input/url.js";
import type { ApiSection } from "../../compiler/manifest/api-section.js";
import { envelopeEvidence } from "../../compiler/plan/envelope.js";
import { DIALECTS } from "../project/frameworks.js";

/** Settings for the headers that Spring's repairs took out of the parameters, where nothing sends them yet. */
export function credentialSettings(
  api: Api,
  { envelope }: Partial<ApiSection>,
): Pick<ApiSection, "auth" | "headers"> {
  const preset = presetOf({ envelope }, DIALECTS);
  const senders = preset?.auth ? [preset.auth] : Object.values(api.schemes);
  const sent = [
    ...senders.map((sender) => ("name" in sender ? sender.name : "authorization")),
    ...Object.keys(preset?.headers ?? {}),
  ];
  const unsent = api.credentialHeaders.filter(
    (name) => !sent.some((each) => each.toLowerCase() === name.toLowerCase()),
  );
  // A scheme that no operation asks for is never sent.
  const isSecured =
    preset?.auth ??
    api.operations.some(({ security = api.security }) =>
      security?.some((names) => names.length > 0),
    );
  const candidates = isSecured ? [] : api.credentialHeaders.filter((name) => !/tenant/i.test(name));
  const token = candidates.find((name) => /^authorization$/i.test(name)) ?? candidates[0];

  const headers = unsent
    .filter((name) => name !== token)
    .map((name) => [name, { env: variableFor(name), optional: true }] as const);
  return {
    auth:
      token === undefined
        ? undefined
        : /^authorization$/i.test(token)
          ? { type: "bearer" }
          : { type: "header", name: token },
    headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
  };
}

function variableFor(header: string): string {
  const name = snakeCase(header).replace(/^x_/, "").toUpperCase();
  return name.startsWith("TENANT") ? name : `API_HEADER_${name}`;
}

/** The envelope that was noticed, once the user has said which codes mean success. */
export function envelopeSetting(
  shape: DetectedEnvelope | undefined,
  codes: string | undefined,
): ApiSection["envelope"] {
  if (codes === undefined) return undefined;
  if (!shape) {
    fail({
      code: "no-envelope",
      message: "--envelope-success completes an envelope, and none was noticed in this source.",
      fix: "Leave it out, and set api.envelope in mcp.yaml: { field: code, success: [0], message: msg, data: data }",
    });
  }
  const success = successCodes(codes);
  if (success.length === 0) {
    fail({
      code: "no-success-code",
      message: "--envelope-success is empty.",
      fix: `Give the ${shape.field} that means success, such as 0 or 0,200.`,
    });
  }
  const { field, code, message, data, ignore } = shape;
  // Beside a `success` flag, 200 can only be a value of the code.
  if (code !== undefined && !success.some((value) => typeof value === "boolean"))
    return { field: code, success, message, data, ignore: [field, ...(ignore ?? [])] };
  return { field, success, code, message, data, ignore };
}

/** A code such as `00000` stays text, which keeps its digits. */
export function successCodes(text: string): (string | number | boolean)[] {
  return text
    .split(/[,，]/)
    .map((code) => code.trim())
    .filter(Boolean)
    .map((code) =>
      /^(true|false|0|-?[1-9]\d{0,14})$/.test(code) ? (JSON.parse(code) as number | boolean) : code,
    );
}

/** Warns of what the user must still decide, and returns the same as comments for the manifest. */
export function openQuestions(
  api: Api,
  baseUrl: string | undefined,
  envelope: DetectedEnvelope | undefined,
  hasUnknownDates: boolean,
  report: Report,
): string[] {
  const notes: string[] = [];
  if (baseUrl === undefined) {
    const example = `https://api.example.com${api.basePath ?? ""}`;
    notes.push(`baseUrl: ${example}`);
    report({
      severity: "warning",
      code: "no-base-url",
      message: "The source does not say where the API answers.",
      fix: `Set API_BASE_URL, or api.baseUrl in mcp.yaml, with any base path: ${example}`,
    });
  }
  if (baseUrl !== api.baseUrl) warnOfRepeatedPath(api, baseUrl, report);
  if (envelope) notes.push(envelopeNote(envelope, report));
  if (hasUnknownDates) notes.push(datesNote(report));
  return notes;
}

/** Reports the envelope that was noticed, and gives the setting that would take it off replies. */
function envelopeNote(envelope: DetectedEnvelope, report: Report): string {
  const { field, success, code, message, data, ignore, presets, operations } = envelope;
  const evidence = envelopeEvidence(undefined, envelope);
  const values = success.map((value) => JSON.stringify(value)).join(", ");
  const parts = Object.entries({
    field,
    success: `[${values || "<the value that means success>"}]`,
    code,
    message,
    data,
    ignore: ignore && `[${ignore.join(", ")}]`,
  }).filter(([, value]) => value);
  const setting = `{ ${parts.map(([key, value]) => `${key}: ${value}`).join(", ")} }`;
  const seen = `${counted(operations, "operation")} reply in an envelope (${[field, message, data].filter(Boolean).join(", ")}).`;
  const orPreset =
    presets.length > 0 ? `, or to the preset that fits (--envelope): ${presets.join(", ")}` : "";
  report({
    // A preset also brings paging and dates, which nothing else shows.
    severity: evidence && presets.length === 0 ? "info" : "warning",
    code: "envelope-detected",
    message: evidence
      ? `${seen} A call succeeded if ${field} is ${values}: ${evidence.reason}.`
      : `${seen} Until you say which value of ${field} means success, only 400 to 599 is a failure, and any other outcome is unknown.`,
    fix: `${evidence ? "To take it off replies, set" : "Set"} api.envelope in mcp.yaml to ${setting} (--envelope-success)${orPreset}.`,
  });
  return `envelope: ${setting}`;
}

/** springfox writes the context path into every path, and people add it to a base URL by habit. */
function warnOfRepeatedPath(api: Api, baseUrl: string | undefined, report: Report): void {
  const last = /[^/](\/[^/]+)\/*$/.exec(baseUrl ?? "")?.[1];
  if (last === undefined || api.baseUrl?.replace(/\/+$/, "").endsWith(last)) return;
  if (!api.operations.every(({ path }) => isUnder(path, last))) return;
  report({
    severity: "warning",
    code: "repeated-base-path",
    message: `The base URL ends in ${last}, and every path starts with it, so requests go to ${last}${last}.`,
    fix: `Unless that is meant, take ${last} off api.baseUrl in mcp.yaml.`,
  });
}

const EXAMPLE = '{ format: "yyyy-MM-dd HH:mm:ss", zone: Asia/Shanghai }';

/** Whether some input is a date-time with no format of its own. */
export function takesPlainDateTime({ operations, schemas }: Api): boolean {
  const inputs = operations.flatMap(({ parameters, body }) => [...parameters, body ?? []].flat());
  // A set visits what is added while it is iterated, and each schema once.
  const reached = new Set(inputs.map(({ schema }) => schema));
  for (const schema of reached) {
    if (isReadOnlySchema(schema, schemas)) continue;
    if (schema.kind === "string" && schema.format === "date-time" && !schema.date?.format)
      return true;
    const inner = schema.kind === "ref" ? [schemas.get(schema.name)] : childrenOf(schema);
    for (const each of inner) if (each) reached.add(each);
  }
  return false;
}

/** Warns that the format of dates is the user's to state, and returns a comment for the manifest. */
function datesNote(report: Report): string {
  report({
    severity: "warning",
    code: "unknown-date-format",
    message:
      "Some arguments are date-times, and the spec does not say how the service reads them. springdoc calls a LocalDateTime date-time too, and Spring then drops or refuses an offset.",
    fix: `Unless they are all Instant or OffsetDateTime, set api.dates in mcp.yaml to the service's format and zone, such as ${EXAMPLE}.`,
  });
  return `dates: ${EXAMPLE}`;
}
