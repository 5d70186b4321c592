import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";

it("sets only flags that this Node knows", () => {
  const file = JSON.stringify(new URL("../../src/commands/v8-flags.ts", import.meta.url));
  const script = `(await import(${file})).setV8Flags();`;
  const args = ["--import", "tsx", "--input-type=module", "--eval", script];
  const ran = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect(ran).toMatchObject({ status: 0, stdout: "", stderr: "" });
});
