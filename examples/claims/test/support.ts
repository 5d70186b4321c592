import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { StubReply } from "../src/runtime/testing/index.js";

/** A success, in the service's envelope. */
export function ok(data: unknown): StubReply {
  return { json: { code: 0, msg: "ok", data } };
}

/** A folder that lasts for this test. */
export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "claims-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Sets a variable for this test. */
export function setVariable(name: string, value: string): string {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return value;
}
