import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { commitFiles } from "../../src/sync/commit.js";
import { withRunLock } from "../../src/sync/run-lock.js";
import { EMPTY_SERVER, generated, pathsIn, put, read, scratch, tree } from "./support.js";

const home = fs.mkdtempSync(join(tmpdir(), "mcpkiln-child-"));

// A bundle starts in a fraction of the time that the sources would.
beforeAll(async () => {
  const entryPoints = [join(import.meta.dirname, "child.ts")];
  await build({
    entryPoints,
    bundle: true,
    platform: "node",
    format: "esm",
    outfile: join(home, "bin/child.mjs"),
  });
  fs.copyFileSync(join(import.meta.dirname, "../../package.json"), join(home, "package.json"));
});
afterAll(() => fs.rmSync(home, { recursive: true }));

function start(...args: string[]): ChildProcess {
  const child = spawn(process.execPath, [join(home, "bin/child.mjs"), ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

it("recovers from a kill at every write of a forced run, and has lost no edit", async () => {
  const [A, B, C] = ["a", "b", "c"].map((name) => `src/generated/${name}.ts`) as [
    string,
    string,
    string,
  ];
  const last = generated({ [A]: "a3", [B]: "b3" });
  const expected = scratch();
  await commitFiles(expected, last, EMPTY_SERVER, { fresh: true });

  let allowed = 0;
  for (let killed = true; killed; allowed++) {
    const root = scratch();
    await commitFiles(root, generated({ [A]: "a1", [B]: "b1" }), EMPTY_SERVER, { fresh: true });
    put(root, A, "my edit");
    const [status] = await once(
      start("commit", root, String(allowed), JSON.stringify({ [A]: "a2", [C]: "c2" })),
      "exit",
    );
    killed = status !== 0;

    // Once the edit has been replaced, nothing may count as edited.
    await commitFiles(root, last, EMPTY_SERVER, { force: read(root, A) === "my edit" });
    expect(Object.values(tree(join(root, ".mcpkiln/backups")))).toContain("my edit");
    fs.rmSync(join(root, ".mcpkiln/backups"), { recursive: true });
    expect(tree(root)).toEqual(tree(expected));
  }
  expect(allowed).toBeGreaterThan(15);
});

it("lets one process at a time into a project", async () => {
  const root = scratch();
  put(root, "count", "0");
  await Promise.all([1, 2, 3].map(() => once(start("count", root, "5"), "exit")));
  expect(read(root, "count")).toBe("15");
  expect(pathsIn(root)).toEqual(["count"]);
});

it("waits for a live run, and goes ahead once it is killed", async () => {
  const root = scratch();
  const holder = start("hold", root);
  await once(holder.stdout!, "data");
  const events: string[] = [];
  const onWait = (): void => {
    events.push("waited");
    holder.kill("SIGKILL");
  };
  await withRunLock(root, () => events.push("ran"), onWait);
  expect(events).toEqual(["waited", "ran"]);
});

it("takes over from a silent run on another machine", async () => {
  const root = scratch();
  put(root, ".mcpkiln/run-00000000-1-x", "");
  fs.utimesSync(join(root, ".mcpkiln/run-00000000-1-x"), 0, 0);
  await withRunLock(root, () => sleep(0));
  expect(fs.readdirSync(root)).toEqual([]);
});

it("stops a run that was taken over while it was paused", async () => {
  const root = scratch();
  const run = withRunLock(root, (assertHeld) => {
    fs.rmSync(join(root, ".mcpkiln"), { recursive: true });
    assertHeld();
  });
  await expect(run).rejects.toThrow("Another run took over");
});
