import { ToolError } from "../../../base/errors.js";
import { SealedRecords } from "../../base/sealed-records.js";
import type { Records } from "../../base/store.js";

const LOCK_MS = 10_000;
const LOCK_WAIT_MS = 25_000;
const LOCK_POLL_MS = 40;

export function randomId(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString("hex");
}

/** Sign-in's records. Each is sealed with a key that only a host or a browser holds. */
export class Vault extends SealedRecords {
  readonly records: Records;

  constructor(serverName: string, secret: string, records: Records) {
    super(() => records, JSON.stringify(["sign-in", serverName, secret]));
    this.records = records;
  }

  /** Runs one piece of work for `name` at a time, among all replicas. A crash frees it soon. */
  async exclusively<Value>(name: string, work: () => Promise<Value>): Promise<Value> {
    const { records } = this;
    const lock = `lock:${name}`;
    for (let waited = 0; !(await records.add(lock, "", LOCK_MS)); waited += LOCK_POLL_MS) {
      if (waited > LOCK_WAIT_MS)
        throw new ToolError("UPSTREAM_UNAVAILABLE", "This sign-in is busy. Try again shortly.");
      await new Promise((resolve) => setTimeout(resolve, LOCK_POLL_MS));
    }
    const holding = setInterval(
      () => void records.put(lock, "", LOCK_MS).catch(() => {}),
      LOCK_MS / 4,
    );
    try {
      return await work();
    } finally {
      clearInterval(holding);
      await records.delete(lock).catch(() => {});
    }
  }
}
