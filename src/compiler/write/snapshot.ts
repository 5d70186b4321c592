import { resolve } from "node:path";
import { isInside } from "../../base/inside.js";
import { isObject, type JsonObject, ownMember, pointerKeys, setOwn } from "../../base/json.js";
import { fail } from "../diagnostics/diagnostic.js";
import { shallowJson } from "../emit/json.js";
import { assembleSource, isSpec } from "../openapi/assemble.js";
import type { OpenApiDocument } from "../openapi/document.js";
import { METHODS } from "../openapi/fields.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { operationsOf } from "../openapi/walk.js";
import { overlaid } from "../sources/read.js";
import { canonicalDocument } from "./canonical.js";

/** At this depth, each parameter, each reply and each property of a schema has one line. */
const SNAPSHOT_DEPTH = 5;

/** The text of `openapi.snapshot.json`, if any of the source lies outside the project. */
export function snapshotFile(root: string, source: Source): string | undefined {
  const isLocal = source.kind === "file" || source.kind === "java";
  const isOurs = isLocal && source.files.every((file) => isInside(resolve(root), file));
  return isOurs ? undefined : printSnapshot(source);
}

export function printSnapshot(source: Source): string {
  const { beforeOverlays } = source;
  const origin = {
    baseUrl: withoutSecrets(source.baseUrl),
    url: withoutSecrets(source.url),
    asWritten: beforeOverlays?.isAsWritten || undefined,
  };
  // An overlay may refer to any part, so nothing is left out for it.
  const content = beforeOverlays?.document ?? canonicalDocument(source.document);
  const document = { ...content, [ORIGIN]: origin };
  return `${shallowJson(document, SNAPSHOT_DEPTH)}\n`;
}

/** Whether two snapshots differ at most in the address that they were fetched from. */
export function isSameDocument(a: string, b: string): boolean {
  const document = (text: string): string =>
    text.replaceAll("\r\n", "\n").replace(new RegExp(`\n\t"${ORIGIN}": \\{[^]*?\\}\n\\}\n$`), "");
  return a === b || document(a) === document(b);
}

/** The source as it was when the snapshot was taken, with today's overlays applied. */
export async function readSnapshot(
  text: string,
  file: string,
  options: ReadOptions,
): Promise<Source> {
  let data: unknown;
  try {
    data = JSON.parse(text.trimStart());
  } catch {
    // Reported below.
  }
  if (!isSpec(data) || !isObject(data[ORIGIN])) {
    fail({
      code: "bad-snapshot",
      message: `${file} is not a snapshot that mcpkiln wrote.`,
      fix: "Restore it from version control, or run with --force and without --offline.",
      location: { file },
    });
  }
  const { [ORIGIN]: origin, ...document } = data;
  restoreSkipped(document);
  const { baseUrl, url, asWritten } = origin as Record<string, unknown>;
  const source: Source = {
    kind: "file",
    document: document as OpenApiDocument,
    baseUrl: typeof baseUrl === "string" ? baseUrl : undefined,
    url: typeof url === "string" ? url : undefined,
    files: [],
    diagnostics: [],
    locate: (pointer) => ({ file, pointer }),
  };
  if (asWritten !== true) return overlaid(source, options);
  const assembled = await assembleSource(
    { value: document, diagnostics: [], locate: source.locate },
    { kind: "file", location: source.url ?? file, overlays: options.overlays },
    options,
  );
  return { ...assembled, baseUrl: source.baseUrl };
}

function withoutSecrets(address: string | undefined): string | undefined {
  return address?.replace(/^(\w+:\/\/)[^/]*@/, "$1").replace(/[?#].*/, "");
}

/** Holds what is known about the source beside its document. */
const ORIGIN = "x-mcpkiln-source";
/** Lists the operations that a snapshot leaves out, so that selectors still match them offline. */
const SKIPPED = "x-mcpkiln-skipped";
const LEFT_OUT =
  "the snapshot leaves it out, since it was skipped. Generate once without --offline";
/** Schemas and examples are cut down by `canonicalDocument`. */
const SHARED_SECTIONS = ["parameters", "responses", "requestBodies", "headers"];
const OPERATION_KEYS = [...METHODS, "x-additionalOperations"];

type Skipped = [method: string, path: string, labels: JsonObject];

/** The snapshot with one line for each of these operations, and without what only they use. */
export function prunedSnapshot(snapshot: string, pointers: string[]): string {
  const whole = JSON.parse(snapshot) as JsonObject & { paths: Record<string, JsonObject> };
  const { [ORIGIN]: origin, ...document } = whole;
  const skipped = pointers.flatMap((pointer): Skipped[] => {
    const [, path = "", method = "", further] = pointerKeys(pointer);
    const item = ownMember(document.paths, path);
    if (further !== undefined || !isObject(item) || !isObject(item[method])) return [];
    const { operationId, tags, deprecated } = item[method];
    delete item[method];
    if (!OPERATION_KEYS.some((key) => key in item)) delete document.paths[path];
    return [[method, path, { operationId, tags, deprecated: deprecated || undefined }]];
  });
  for (const { operation } of operationsOf(document as OpenApiDocument)) dropFailures(operation);
  dropUnusedComponents(document);
  const content = canonicalDocument(document as OpenApiDocument);
  const lines = skipped.map((each) => `\t\t${JSON.stringify(each)}`).join(",\n");
  const text = shallowJson({ ...content, [SKIPPED]: [], [ORIGIN]: origin }, SNAPSHOT_DEPTH);
  return `${text.replace(`\n\t"${SKIPPED}": []`, () => `\n\t"${SKIPPED}": [\n${lines}\n\t]`)}\n`;
}

/** Puts back each operation that was left out, as one that can be selected and cannot be served. */
function restoreSkipped(document: JsonObject): void {
  const { [SKIPPED]: skipped, paths } = document;
  if (!Array.isArray(skipped) || !isObject(paths)) return;
  delete document[SKIPPED];
  for (const [method, path, labels] of skipped as Skipped[]) {
    const operation = { ...labels, responses: {}, "x-unsupported": LEFT_OUT };
    setOwn(paths, path, { ...(ownMember(paths, path) as JsonObject), [method]: operation });
  }
}

/** Generation reads only successes, and an error's schema can lead to most of an API's others. */
function dropFailures({ responses = {} }: { responses?: JsonObject }): void {
  const statuses = Object.keys(responses);
  if (!statuses.some((status) => status.startsWith("2"))) return;
  for (const status of statuses) if (/^[45d]/.test(status)) delete responses[status];
}

function dropUnusedComponents({ components, paths }: JsonObject): void {
  if (!isObject(components)) return;
  const used = new Set<unknown>([paths]);
  // The set grows while it is read.
  for (const node of used) {
    for (const [, ref = ""] of JSON.stringify(node ?? null).matchAll(/"\$ref":"#([^"]+)"/g)) {
      const [, section = "", name = ""] = pointerKeys(ref);
      if (SHARED_SECTIONS.includes(section)) used.add(ownMember(components[section], name));
    }
  }
  for (const section of SHARED_SECTIONS.map((name) => components[name]).filter(isObject))
    for (const name of Object.keys(section)) if (!used.has(section[name])) delete section[name];
}
