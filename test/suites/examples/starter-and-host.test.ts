import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { calls, says, startScriptedModel } from "../../../examples/host/test/scripted-model.js";
import { exampleFolder, installExample, npm } from "../../../examples/prepare.js";
import { run, succeed } from "../../support/project.js";
import { testServerExample } from "./server-checks.js";

// One file, because the host runs the starter, which must not be regenerated meanwhile.
describe("examples/starter", () => testServerExample("starter"));

describe("examples/host", () => {
  beforeAll(() => installExample("host"));

  it.each(["typecheck", "test"])("passes npm run %s", (script) => {
    expect(() => npm("host", "run", script)).not.toThrow();
  });

  it("answers a question with the starter's tool, as its README shows", async () => {
    npm("starter", "run", "build");
    const model = await startScriptedModel([
      calls({
        a: ["get_forecast", { city: "Beijing" }],
        b: ["get_forecast", { city: "上海", days: 9 }],
      }),
      says("Beijing is cold."),
    ]);
    onTestFinished(() => model.close());

    const args = ["src/main.ts", "Which is colder?", "node", "../starter/dist/server.js"];
    const env = {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "scripted",
      ANTHROPIC_AUTH_TOKEN: undefined,
      ANTHROPIC_MODEL: "scripted",
    };
    const host = run(process.execPath, ["--import", "tsx", ...args], {
      cwd: exampleFolder("host"),
      env,
    });

    expect((await succeed(host)).stdout).toBe("Beijing is cold.\n");
    expect(model.requests[1]?.messages.at(-1)?.content).toMatchObject([
      { tool_use_id: "a", content: expect.stringContaining('"low":-4') },
      { tool_use_id: "b", is_error: true, content: expect.stringMatching(/^INVALID_ARGUMENTS/) },
    ]);
  });
});
