import type { Sampler } from "../samples/sampler.js";
import { type BoundOperation, readsBefore, type Server } from "../../plan/server.js";
import type { Sample } from "../../../contract/test-cases.js";
import { mockPrefix } from "../../../conventions/runtime-package.js";
import { apiIn } from "../../../wire/apis.js";
import { isObject } from "../../../base/json.js";
import { CodeFile, quote } from "../code.js";
import { sharingJson } from "../json.js";
import type { Output } from "../output.js";
import { CATALOG, RUNTIME } from "../paths.js";
import type { PlannedGroup } from "../tools.js";

/** Sample replies go beside the tests, a file for each tag. No tag's file starts with `_`. */
export function emitMock(
  server: Server,
  groups: PlannedGroup[],
  sampler: Sampler,
  output: Output,
): void {
  const owners = [
    ...groups,
    { file: "_resources-and-prompts", tools: [...server.resources, ...server.prompts] },
    { file: "_code", tools: server.code ? [server.code] : [] },
  ];
  let hasSamples = false;
  for (const { file, tools } of owners) {
    const operations = tools.flatMap(({ operation, handler }) => [
      ...(operation ? [operation, ...readsBefore(operation)] : []),
      ...(handler?.uses ?? []),
    ]);
    if (operations.length === 0) continue;
    hasSamples = true;
    // Many writes of a tag read the same record first.
    const seen = new Set<string>();
    const samples = operations
      .filter(({ source }) => !seen.has(source.route) && seen.add(source.route))
      .map((operation) => sampleOf(operation, server, sampler));
    output.text(`test/generated/samples/${file}.json`, `${sharingJson(samples, 2)}\n`);
  }

  const file = new CodeFile("test/generated/mock.ts");
  const folder = 'new URL("samples/", import.meta.url)';
  file.add(
    hasSamples
      ? `await ${file.use("serveMock", RUNTIME.tooling)}(${file.use("catalog", CATALOG)}, ${folder}, () => import(${quote(file.specifier("src/server.ts"))}));`
      : 'console.log("This server calls no API, so there is nothing to mock.");',
  );
  output.code(file);
}

function sampleOf({ source, data }: BoundOperation, server: Server, sampler: Sampler): Sample {
  const { status, schema, mediaTypes } = source.reply;
  const spans = data.parameters?.some(({ style }) => style === "segments") || undefined;
  const sample = { method: data.method, path: mockPrefix(data.api) + data.path, spans, status };
  if (!schema) return { ...sample, mediaType: mediaTypes[0] };
  const json = sampler.of(data.api).reply(schema);
  const envelope = data.envelope ?? apiIn(server, data.api)?.envelope;
  if (!envelope || !isObject(json) || !(envelope.field in json)) return { ...sample, json };
  return {
    ...sample,
    json: { ...json, [envelope.field]: envelope.success[0] ?? 0 },
    dataAt: envelope.detected ? undefined : envelope.data,
  };
}
