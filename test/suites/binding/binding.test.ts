import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { readSpringSource } from "../../../src/spring/source/reader.js";
import { pointerTo, valueAtPointer } from "../../../src/base/json.js";
import { connect } from "../../support/clients.js";
import { build, succeed, workspace } from "../../support/project.js";
import { type Line, startService, writeService } from "./service.js";
import { sampleOf, type Schema } from "./values.js";

// Each handler of the service echoes what Spring bound. The service is the judge of every rule
// that the source reader holds about Jackson and the binder, so no expected request is written here.

const HEADER = "spring.mvc.apiversion.use.header=X-Api-Version";
const UNWRAP = "spring.jackson.deserialization.unwrap-root-value=true";
const SNAKE = "spring.jackson.property-naming-strategy=SNAKE_CASE";

const SETUPS: [string, Line, string[]][] = [
  ["Boot 3.5", "boot3", []],
  ["Boot 3.5 with root wrapping and snake case", "boot3", [UNWRAP, SNAKE]],
  ["Boot 4", "boot4", [HEADER, "spring.mvc.apiversion.default=1"]],
  [
    "Boot 4 with root wrapping, snake case and a required version",
    "boot4",
    [UNWRAP, SNAKE, HEADER],
  ],
  [
    "Boot 4 with Jackson 2's defaults",
    "boot4",
    [
      "spring.jackson.use-jackson2-defaults=true",
      // Those defaults turn this off, and the service then cannot build a class from its only constructor.
      "spring.jackson.mapper.detect-parameter-names=true",
      "spring.mvc.apiversion.use.query-parameter=v",
    ],
  ],
];

interface Echo {
  bound: string[];
  value: unknown;
}

/** A `Flow` answers with a list of them. */
function echoIn(result: object): Echo {
  return "bound" in result ? (result as Echo) : echoIn(Object.values(result)[0]);
}

test.for(SETUPS)("every value arrives on %s", async ([, line, settings]) => {
  const space = workspace();
  onTestFinished(() => space.remove());
  const service = await startService(line, settings);
  onTestFinished(() => service.stop());
  writeService(join(space.dir, "service"), line, settings);
  const project = await space.create("server", ["--from", "service", "--base-url", service.url]);
  await succeed(build(project));
  const { client } = await connect(project, {
    MCP_TOOLS: "list",
    MCP_CONFIRM: "host",
    MCP_RATE_LIMIT: "1000",
  });
  onTestFinished(() => client.close());
  const { document, diagnostics } = await readSpringSource("service", { cwd: space.dir });
  expect
    .soft(diagnostics)
    .toMatchObject([{ code: "java-open-body", message: expect.stringContaining("Shapes.map") }]);

  const operations = Object.values(document.paths).flatMap((item) => Object.values(item));
  const resolve = (schema?: Schema): Schema | undefined =>
    schema?.$ref ? (valueAtPointer(document, schema.$ref.slice(1)) as Schema) : schema;
  const routes: Record<string, string | { operation?: string }> = parse(
    readFileSync(join(project, "mcp.yaml"), "utf8"),
  ).tools;
  const operationOf = (tool: string) => {
    const entry = routes[tool];
    const [verb = "", path = ""] = (
      typeof entry === "string" ? entry : (entry?.operation ?? "")
    ).split(" ");
    return valueAtPointer(document, pointerTo("/paths", path, verb.toLowerCase()));
  };
  const writtenKeys = (tool: string): string[] | undefined => {
    const operation = operationOf(tool);
    const echo = resolve(
      valueAtPointer(operation, "/responses/200/content/application~1json/schema")!,
    );
    const properties = resolve(echo?.properties?.value)?.properties;
    return properties && Object.keys(properties).filter((key) => !properties[key]?.writeOnly);
  };

  const tools = (await client.listTools()).tools.filter(({ name }) => operationOf(name));
  expect(tools).toHaveLength(operations.length);
  const faults: string[] = [];
  for (const { name, inputSchema } of tools) {
    for (const fields of ["all", "required"] as const) {
      const { args, sent } = sampleOf(inputSchema as Schema, fields);
      const fault = (text: string) => faults.push(`${name} ${JSON.stringify(args)}: ${text}`);
      const logged = service.log().length;
      const result = await client.callTool({ name, arguments: args });
      const { text } = result.content[0] as { text: string };
      if (result.isError) {
        fault(
          /Resolved \[(.*)/.exec(service.log().slice(logged))?.[1] ?? text.replace(/\n.*/s, ""),
        );
        continue;
      }
      const { bound, value } = echoIn(JSON.parse(text));
      const count = (values: string[], one: string) => values.filter((each) => each === one).length;
      const lost = sent.filter((one) => count(bound, one) < count(sent, one));
      if (lost.length > 0) fault(`${lost.join()} did not arrive in ${bound.join()}`);
      if (fields === "required") continue;

      if (bound.some((one) => /^(?:null|0|0\.0|false|)$/.test(one)))
        fault(`no argument sets a field of ${bound.join()}`);
      const described = writtenKeys(name)?.sort().join();
      const written = Object.keys(value as object)
        .sort()
        .join();
      if (described !== undefined && described !== written)
        fault(`the reply has ${written}, and its schema ${described}`);
    }
  }
  // Jackson 2's Kotlin module looks for a root name around a value class too, and so refuses it.
  const refusal = expect.stringMatching(/permit .* unwrap root name 'String'/);
  expect(faults).toEqual(line === "boot3" && settings.includes(UNWRAP) ? [refusal, refusal] : []);
});
