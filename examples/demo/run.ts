import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { connect } from "../../test/support/clients.js";
import { build, succeed, workspace } from "../../test/support/project.js";

const SPEC = fileURLToPath(new URL("library.yaml", import.meta.url));

function step(text: string): void {
  console.log(`\n== ${text}`);
}

function show({ content }: CallToolResult): void {
  for (const block of content) if (block.type === "text") console.log(block.text);
}

/** What `npm run mock` runs, on a free port. */
async function startMock(project: string): Promise<{ url: string; stop: () => void }> {
  const args = ["--import", "tsx", "test/generated/mock.ts", "--port", "0"];
  const mock = spawn(process.execPath, args, {
    cwd: project,
    stdio: ["ignore", "pipe", "inherit"],
  });
  for await (const line of createInterface(mock.stdout)) {
    const [, url] = /API_BASE_URL=(\S+)/.exec(line) ?? [];
    if (url) return { url, stop: () => mock.kill() };
  }
  throw new Error("The mock did not start.");
}

const space = workspace();
try {
  step("Generate a server from examples/demo/library.yaml, and build it");
  const project = await space.create("library", ["--from", SPEC]);
  await succeed(build(project));

  const mock = await startMock(project);
  try {
    const { client } = await connect(project, { API_BASE_URL: mock.url });
    step("List its tools with the official MCP client");
    for (const { name, title } of (await client.listTools()).tools)
      console.log(`${name.padEnd(14)}${title}`);

    step("Call get_book, against the mock");
    show(await client.callTool({ name: "get_book", arguments: { isbn: "9780000000002" } }));

    step("Call borrow_book with a mistake");
    show(
      await client.callTool({
        name: "borrow_book",
        arguments: { isbn: "9780000000002", member: "M-17", days: 90 },
      }),
    );
    await client.close();
  } finally {
    mock.stop();
  }
} finally {
  space.remove();
}
