import type { Part } from "../base/content.js";
import type { Cryptography } from "../base/masking.js";
import type { UpstreamPlatform } from "../upstream/platform.js";

/** Runs jq on JSON text, away from the thread that serves calls. Throws `ToolError` at a limit. */
export type Jq = (job: {
  program: string;
  input: string;
}) => Promise<{ stdout: string; stderr: string; exitCode: number }>;

/** What the server needs from the JavaScript runtime that it runs on. `node/` supplies Node's. */
export interface Platform extends UpstreamPlatform {
  cryptography: Cryptography;
  /** The absolute path of a data file, given relative to the project. */
  projectFile: (path: string) => string;
  readProjectFile: (path: string, declaredType?: string) => Promise<Part>;
  /** `caller` is who waits for it, so that threads can be shared fairly. */
  runJq: (job: Parameters<Jq>[0], caller: string, signal: AbortSignal) => ReturnType<Jq>;
  /** Saves a new file, never over another, and gives its path. */
  saveFile(
    folder: string,
    name: string,
    mediaType: string,
    content: Uint8Array | string,
  ): Promise<string>;
}
