import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { StubRequest } from "../../../src/runtime/testing/stub.js";
import { SHARED } from "../../support/project.js";
import { installPrism, type Prism, startPrism } from "./prism.js";
import { recordRequests, type Sent } from "./requests.js";
import { SPECS } from "./specs.js";

const pathOf = (file: string): string => join(SHARED, "specs", file);

const withBody = (request: StubRequest, text: string): StubRequest => ({
  ...request,
  headers: { ...request.headers, "content-length": String(text.length) },
  body: Buffer.from(text),
});

const hasJsonObject = ({ headers, body }: StubRequest): boolean =>
  headers["content-type"] === "application/json" && String(body).startsWith("{");

beforeAll(installPrism);

it.for(SPECS)(
  "Prism accepts what is sent for $file",
  async ({ file, exceptions = [], ...options }) => {
    const prism = await startPrism(pathOf(file), options);
    onTestFinished(() => prism.close());
    const sent = await recordRequests(pathOf(file));
    expect(sent).not.toEqual([]);

    const explained = exceptions.map(() => 0);
    const unexplained: string[] = [];
    const controls: boolean[] = [];
    for (const { route, size, request } of sent) {
      const objection = await prism.objection(request);
      if (objection === undefined) {
        // Prism passes anything where it cannot compile a schema. A body of the wrong type shows where.
        if (size === "full" && hasJsonObject(request))
          controls.push((await prism.objection(withBody(request, "true"))) !== undefined);
        continue;
      }
      const index = exceptions.findIndex(
        (each) => each.route.test(route) && each.says.test(objection),
      );
      if (index < 0) unexplained.push(`${route} (${size}): ${objection}`);
      else explained[index] = (explained[index] ?? 0) + 1;
    }
    const refused = explained.reduce((sum, count) => sum + count, unexplained.length);
    console.log(
      `${file}: ${sent.length - refused} of ${sent.length} accepted; ${controls.filter(Boolean).length} of ${controls.length} wrong bodies refused`,
    );

    expect.soft(unexplained).toEqual([]);
    // An exception that no longer happens, or that has spread, fails too.
    expect(exceptions.map(({ why }, index) => [why, explained[index]])).toEqual(
      exceptions.map(({ why, requests }) => [why, requests]),
    );
  },
);

describe("Prism refuses a request that it accepted, once it has", () => {
  const spec = pathOf("petstore-v3.json");
  let prism: Prism;
  let sent: Sent[];
  beforeAll(async () => {
    prism = await startPrism(spec);
    sent = await recordRequests(spec);
    return () => prism.close();
  });

  const withHeaders = (request: StubRequest, headers: StubRequest["headers"]): StubRequest => ({
    ...request,
    headers: { ...request.headers, ...headers },
  });

  it.each<[string, string, (request: StubRequest) => StubRequest, number]>([
    ["another path", "POST /pet", (each) => ({ ...each, url: "/pets" }), 404],
    ["another method", "POST /pet", (each) => ({ ...each, method: "PATCH" }), 405],
    ["no credential", "POST /pet", (each) => withHeaders(each, { authorization: undefined }), 401],
    [
      "another media type",
      "POST /pet",
      (each) => withHeaders(each, { "content-type": "text/csv" }),
      415,
    ],
    ["a required property missing", "POST /pet", (each) => withBody(each, '{"name":"Rex"}'), 422],
    [
      "text for a number in its path",
      "GET /pet/{petId}",
      (each) => ({ ...each, url: "/pet/x" }),
      422,
    ],
    [
      "a value outside an enum",
      "GET /pet/findByStatus",
      (each) => ({ ...each, url: `${each.url}x` }),
      422,
    ],
  ])("%s", async (_, route, damage, status) => {
    const request = sent.find((each) => each.route === route)?.request;
    if (!request) throw new Error(`Nothing was sent for ${route}.`);
    expect(await prism.objection(request)).toBeUndefined();
    expect(await prism.objection(damage(request))).toMatch(new RegExp(`^${status} `));
  });
});
