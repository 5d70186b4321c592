import { hash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** What the last generation on this machine was made from. It is not committed, so it never conflicts. */
export const STAMP = ".mcpkiln/generated.json";

export interface Stamp {
  manifest: string;
  lock: string;
}

/** A checkout writes its files within moments of each other, in any order. */
const SAME_MOMENT_MS = 5000;

export const STALE_WARNING =
  'warning: mcp.yaml has changed since the code was generated, so the code is stale. Run "npm run generate".';

export function stampOf(root: string): Stamp {
  const digest = (file: string): string => hash("sha256", readFileSync(join(root, file)));
  return { manifest: digest("mcp.yaml"), lock: digest("mcpkiln.lock") };
}

function readStamp(root: string): Stamp | undefined {
  try {
    return JSON.parse(readFileSync(join(root, STAMP), "utf8")) as Stamp;
  } catch {
    return undefined;
  }
}

/** Whether `mcp.yaml` was edited after the code was generated. It needs no generator. */
export function isStale(root: string): boolean {
  const [manifest, lock] = [join(root, "mcp.yaml"), join(root, "mcpkiln.lock")];
  if (!existsSync(manifest) || !existsSync(lock)) return false;
  const [then, now] = [readStamp(root), stampOf(root)];
  if (then?.lock === now.lock) return then.manifest !== now.manifest;
  // The code was generated elsewhere, so only the files' times can tell.
  return statSync(manifest).mtimeMs > statSync(lock).mtimeMs + SAME_MOMENT_MS;
}
