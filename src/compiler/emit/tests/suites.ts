import type { Property } from "../../api/schema/schema.js";
import type { Sampler } from "../samples/sampler.js";
import type { PromptPlan, ResourcePlan, Server, ToolPlan } from "../../plan/server.js";
import { expandUri, uriMatches, uriShape, uriVariables } from "../../../base/uri-template.js";
import type { PromptCase, ResourceCase, ToolCase } from "../../../contract/test-cases.js";
import type { JsonObject } from "../../../base/json.js";
import { NameRules } from "../../../wire/field-names.js";
import { CodeFile, quote } from "../code.js";
import { isOwn } from "../handled.js";
import { expanded } from "../operation.js";
import type { Output } from "../output.js";
import { CATALOG, RUNTIME } from "../paths.js";
import type { PlannedGroup } from "../tools.js";
import { exampleOf, invalidChange } from "./example.js";

export function emitTests(
  server: Server,
  groups: PlannedGroup[],
  sampler: Sampler,
  output: Output,
): void {
  function suite<T extends { name: string }>(
    path: string,
    helper: string,
    capabilities: T[],
    caseOf: (capability: T) => object,
  ): void {
    if (capabilities.length === 0) return;
    const file = new CodeFile(`test/generated/${path}.test.ts`);
    file.add(
      `const server = ${file.use("useTestServer", RUNTIME.testing)}({ ${file.use("catalog", CATALOG)} });`,
    );
    for (const capability of capabilities) {
      file.add(
        `${file.use(helper, RUNTIME.testing)}(server, ${quote(capability.name)}, ${expanded(file.literal(caseOf(capability)))});`,
      );
    }
    output.code(file);
  }

  let hasFailureTest = false;
  for (const { file, tools } of groups) {
    suite(`tools/${file}`, "testTool", tools, (tool): ToolCase => {
      const example = toolCase(tool, server, sampler);
      if (hasFailureTest || !example.sends) return example;
      hasFailureTest = true;
      return { ...example, testsFailure: true };
    });
  }
  suite("resources", "testResource", server.resources, (resource) =>
    resourceCase(resource, server, sampler),
  );
  suite("prompts", "testPrompt", server.prompts, (prompt) => promptCase(prompt, server, sampler));

  const file = new CodeFile("test/generated/stdio.test.ts");
  file.add(`${file.use("testBuiltServer", RUNTIME.testing)}(${file.use("catalog", CATALOG)});`);
  output.code(file);
}

function toolCase(
  { operation, handler, input, listing }: ToolPlan,
  server: Server,
  sampler: Sampler,
): ToolCase {
  const example =
    operation && !handler
      ? exampleOf(operation, sampler)
      : { valid: sampler.input(input, {})?.value };
  return {
    ...example,
    ...(listing.issues && { asks: true }),
    invalid: invalidChange(input, server.schemas),
  };
}

function resourceCase(resource: ResourcePlan, server: Server, sampler: Sampler): ResourceCase {
  const { uri, operation, text, mimeType } = resource;
  if (!isReadable(resource, server)) return {};
  // Masking may change a text. The built-in masks need a name, or a long run of digits or letters.
  const mayChange =
    isMasked(server) ||
    new NameRules([], { audience: "result" }).mayName(text ?? "") ||
    /\d{3}|[\w./+-]{20}|@|Bearer/.test(text ?? "");
  if (!operation) return { uri, mimeType, text: mayChange ? undefined : text };
  const inPath = uriVariables(uri).flatMap(({ name, inQuery }) => (inQuery ? [] : [name]));
  const example = exampleOf(operation, sampler, inPath);
  return example ? { uri: expandUri(uri, asTexts(example.valid)), sends: example.sends } : {};
}

function isMasked({ redact }: Server): boolean {
  return Boolean(redact?.everywhere?.length);
}

/** Whether a generated test can count on reading it. A handler may be unwritten, and masking refuses a binary. */
function isReadable({ handler, file, mimeType = "" }: ResourcePlan, server: Server): boolean {
  return !handler && (file === undefined || !isMasked(server) || /^text\/|json$/.test(mimeType));
}

/** An argument that takes any text, but names an embedded resource, needs a value which that resource takes. */
function fitToEmbeds(property: Property, prompt: PromptPlan, server: Server): Property {
  const { schema } = property;
  const isFree =
    schema.kind === "string" &&
    (schema.pattern ?? schema.format ?? schema.minLength ?? schema.maxLength) === undefined;
  if (!isFree && schema.kind !== "any") return property;
  for (const embed of prompt.embed) {
    const place = uriVariables(embed).findIndex(({ name }) => name === property.name);
    const resource = server.resources.find(({ uri }) => uriShape(uri) === uriShape(embed));
    const variable = resource && uriVariables(resource.uri)[place];
    const theirs = resource?.input.properties.find(({ name }) => name === variable?.name);
    if (theirs) return { ...property, schema: theirs.schema };
  }
  return property;
}

function promptCase(prompt: PromptPlan, server: Server, sampler: Sampler): PromptCase {
  const required = prompt.arguments.filter((argument) => argument.required).map(({ name }) => name);
  const embedsUnreadable = server.resources.some(
    (resource) =>
      prompt.embed.some((each) => uriMatches(resource.uri, each)) && !isReadable(resource, server),
  );
  if (prompt.handler || embedsUnreadable) return { required };

  const embedded = prompt.embed.flatMap(uriVariables).map(({ name }) => name);
  const properties = prompt.input.properties
    .filter(({ name }) => isOwn(prompt, name))
    .map((property) => fitToEmbeds(property, prompt, server));
  const own = sampler.input({ ...prompt.input, properties }, { also: embedded });
  const example = prompt.operation && exampleOf(prompt.operation, sampler, embedded);
  if (!own || (prompt.operation && !example)) return { required };
  const [opening] = /^[^{\\\n]*/.exec(prompt.messages[0]?.template ?? "") ?? [];
  return {
    valid: asTexts({ ...example?.valid, ...own.value }),
    sends: example?.sends,
    says: opening?.trim() || undefined,
    required,
  };
}

export function asTexts(values: JsonObject): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  );
}
