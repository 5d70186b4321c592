// The other process in processes.test.ts.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FileMap } from "../../../src/compiler/emit/output.js";
import type { Server } from "../../../src/compiler/plan/server.js";
import { commitFiles } from "./commit.js";
import { withRunLock } from "../../../src/compiler/write/run-lock.js";
import { interruptAfter } from "./faults.js";

const [task, root = "", count, contents = "{}"] = process.argv.slice(2);

if (task === "commit") {
  const entries = Object.entries(JSON.parse(contents) as Record<string, string>);
  const files: FileMap = new Map(
    entries.map(([path, content]) => [path, { content, owner: "generated" }]),
  );
  const server: Server = {
    name: "shop",
    toolMode: "list",
    tools: [],
    resources: [],
    prompts: [],
    schemas: new Map(),
  };
  interruptAfter(Number(count), () => process.kill(process.pid, "SIGKILL") as never);
  await commitFiles(root, files, server, { force: true });
} else if (task === "count") {
  for (let turn = 0; turn < Number(count); turn++) {
    await withRunLock(root, async () => {
      const before = Number(readFileSync(join(root, "count"), "utf8"));
      await sleep(10);
      writeFileSync(join(root, "count"), String(before + 1));
    });
  }
} else {
  await withRunLock(root, () => {
    console.log("holding");
    return sleep(60_000);
  });
}
