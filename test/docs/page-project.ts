import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { type Connection, connect } from "../support/clients.js";
import { blocksOf } from "../support/doc-blocks.js";
import { build, REPO, succeed, workspace } from "../support/project.js";

/** The project that a page's titled blocks make up, built and running against a stub. */
export function usePageProject(page: string, env: Record<string, string> = {}) {
  const space = workspace();
  const running = {} as Connection & { project: string; stub: Stub };

  beforeAll(async () => {
    const files = blocksOf(page).filter(({ title }) => title);
    for (const { title, text } of files) space.write(`page/${title}`, text);
    space.write("page/library.yaml", readFileSync(join(REPO, "examples/demo/library.yaml")));
    const project = await space.create("server", ["--from", "page/mcp.yaml"]);
    for (const { title, text } of files)
      if (title?.endsWith(".ts")) space.write(`server/${title}`, text);
    await succeed(build(project));
    const stub = await startStub();
    Object.assign(
      running,
      { project, stub },
      await connect(project, { ...env, API_BASE_URL: `${stub.url}/v1` }),
    );
  });

  afterAll(async () => {
    await running.client?.close();
    await running.stub?.close();
    space.remove();
  });
  return running;
}
