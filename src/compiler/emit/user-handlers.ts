import { posix } from "node:path";
import type { Sampler } from "./samples/sampler.js";
import type { CapabilityPlan, Section, Server } from "../plan/server.js";
import { expandUri, uriVariables } from "../../base/uri-template.js";
import { CodeFile, docComment, objectKey, quote } from "./code.js";
import { isOwn } from "./handled.js";
import type { Output } from "./output.js";
import { render } from "./templates.js";
import { asTexts } from "./tests/suites.js";

/** A handler and a test for each capability that needs code. They are written once, and are then the user's. */
export function emitUserHandlers(server: Server, sampler: Sampler, output: Output): void {
  function emit(
    section: Section,
    capability: CapabilityPlan,
    description: string | undefined,
    uri = "",
  ): void {
    const { name, handler, operation, input } = capability;
    if (!handler) return;
    const stem = posix.basename(handler.file, ".ts");
    const args =
      sampler.input(input, { also: uriVariables(uri).map((variable) => variable.name) })?.value ??
      {};
    // A reply cannot be passed on as it is where the manifest describes another result.
    const wraps = operation !== undefined && !handler.output;
    const own = input.properties.filter((property) => isOwn(capability, property.name));
    const setAside = own.map((property, index) => `${objectKey(property.name)}: _own${index + 1}`);
    const values = {
      stem,
      name: quote(name),
      comment: docComment(description),
      parameter: own.length > 0 ? `{ ${setAside.join(", ")}, ...input }` : "input",
      arguments: new CodeFile(handler.file).literal(section === "tools" ? args : asTexts(args)),
      uri: quote(expandUri(uri, asTexts(args))),
      mark: wraps ? "" : ".todo",
    };
    const body = !wraps ? "unwritten" : section === "prompts" ? "wrapping-prompt" : "wrapping";
    output.userCode(handler.file, render(`handlers/${body}.ts`, values));
    output.userCode(`test/${stem}.test.ts`, render(`handlers/${section}.test.ts`, values));
  }

  for (const tool of server.tools) emit("tools", tool, tool.listing.definition.description);
  for (const resource of server.resources)
    emit("resources", resource, resource.description, resource.uri);
  for (const prompt of server.prompts) emit("prompts", prompt, prompt.description);
}
