import type { Part } from "../base/content.js";
import type { Records } from "../base/store.js";
import type { Workbook, WorkbookJob } from "../base/workbook.js";
import type { CallState } from "./call.js";
import type { Cryptography } from "../base/masking.js";
import type { UpstreamPlatform } from "../upstream/platform.js";

/** Whom heavy work is done for, so that threads and memory can be shared fairly. */
export type Waiter = Pick<CallState, "identity" | "signal" | "hold">;

/** What the server needs from the JavaScript runtime that it runs on. `node/` supplies Node's. */
export interface Platform extends UpstreamPlatform {
  cryptography: Cryptography;
  /** The absolute path of a data file, given relative to the project. */
  projectFile: (path: string) => string;
  readProjectFile: (path: string, declaredType?: string) => Promise<Part>;
  /** Runs jq on JSON in UTF-8, with raw output, away from the thread that serves calls. Throws `ToolError` at a limit. */
  runJq: (
    job: { program: string; input: Uint8Array },
    waiter: Waiter,
  ) => Promise<{ stdout: string; stderr: string; exitCode: number }>;
  readWorkbook: (job: WorkbookJob, waiter: Waiter) => Promise<Workbook>;
  /** Records on disk, for a server whose store is only its memory. */
  openRecords?: () => Promise<Records>;
  /** Saves a new file, never over another, and gives its path. */
  saveFile(
    folder: string,
    name: string,
    mediaType: string,
    content: Uint8Array | string,
  ): Promise<string>;
}
