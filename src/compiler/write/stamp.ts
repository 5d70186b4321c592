import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { STAMP, stampOf } from "../../contract/stamp.js";
import { failToWrite } from "./write.js";
import { assertWritable, STATE_FOLDER } from "./paths.js";

/** Notes which manifest the code was made from, so that a build can tell when it is stale. */
export function writeStamp(root: string): void {
  assertWritable(root, STAMP);
  try {
    mkdirSync(join(root, STATE_FOLDER), { recursive: true });
    writeFileSync(join(root, STAMP), JSON.stringify(stampOf(root)));
  } catch (error) {
    failToWrite(STAMP, error);
  }
}
