import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const WRITES = [
  "writeFileSync",
  "renameSync",
  "rmSync",
  "rmdirSync",
  "mkdirSync",
  "mkdtempSync",
  "chmodSync",
] as const;

/**
 * Calls `fault` in place of the write after the first `allowed`. A file that was being written is
 * left half done. Returns a function that undoes this and says whether the fault happened.
 */
export function interruptAfter(allowed: number, fault: () => never): () => boolean {
  const real = { ...fs };
  let count = 0;
  for (const name of WRITES) {
    const write = (...args: unknown[]): unknown => {
      if (count++ !== allowed) return Reflect.apply(real[name], fs, args);
      const [path, content] = args as [string, string];
      if (name === "writeFileSync") real.writeFileSync(path, content.slice(0, content.length / 2));
      return fault();
    };
    Object.assign(fs, { [name]: write });
  }
  syncBuiltinESMExports();
  return () => {
    for (const name of WRITES) Object.assign(fs, { [name]: real[name] });
    syncBuiltinESMExports();
    return count > allowed;
  };
}

export function diskFull(): never {
  throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
}
