import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startStub } from "../../../src/runtime/testing/stub.js";
import { CLIENTS, connect } from "../../support/clients.js";
import { buildInProcess, SHARED, workspace } from "../../support/project.js";

const space = workspace();
afterAll(() => space.remove());

describe.each([
  ["petstore-v3.json", "get_pet_by_id", { petId: 7 }, "/pet/7"],
  ["spring-petclinic.yml", "get_owner", { ownerId: 7 }, "/owners/7"],
  ["springdoc-komga-3.1.json", "get_book_by_id", { bookId: "书 7" }, "/api/v1/books/%E4%B9%A6%207"],
  ["fastapi-airflow.yaml", "get_dag", { dag_id: "daily" }, "/api/v2/dags/daily"],
])("%s", (spec, name, args, url) => {
  let project = "";
  beforeAll(async () => {
    project = await buildInProcess(space, spec.replace(/\W/g, "-"), join(SHARED, "specs", spec));
  });

  it.each(CLIENTS)("answers the %s client", async (kind) => {
    const stub = await startStub();
    const { client } = await connect(
      project,
      { API_BASE_URL: `${stub.url}/base`, MCP_TOOLS: "list" },
      kind,
    );
    onTestFinished(async () => {
      await client.close();
      await stub.close();
    });
    if (kind !== "1.x")
      expect(client.getNegotiatedProtocolVersion()).toMatch(
        kind === "2.x modern" ? /^2026/ : /^2025/,
      );
    expect((await client.listTools()).tools.map((tool) => tool.name)).toContain(name);

    stub.reply({ json: { id: 7 } });
    expect((await client.callTool({ name, arguments: args })).structuredContent).toEqual({ id: 7 });
    expect(stub.requests).toMatchObject([{ method: "GET", url: `/base${url}` }]);

    stub.reply({ status: 404, json: { message: "No such thing" } });
    expect(await client.callTool({ name, arguments: args })).toMatchObject({
      isError: true,
      _meta: { "mcpkiln/error": { code: "NOT_FOUND", error: "No such thing", status: 404 } },
    });
  });
});
