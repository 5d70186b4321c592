import type { Charsets } from "../../wire/charset.js";
import type { Transport, TransportOptions } from "./net/transport.js";

/** What calling an API needs from the JavaScript runtime. `node/` supplies Node's. */
export interface UpstreamPlatform {
  openTransport(options: TransportOptions): Promise<Transport>;
  loadCharsets: () => Promise<Charsets>;
  /** Reads a file inside `folder`, which is `MCP_FILES_DIR`. Throws `ToolError` for any other. */
  readUpload(folder: string | undefined, path: string): Promise<Upload>;
  /** Gives the output of a program and its arguments, run in the project's folder without a shell. */
  runCommand?: (command: string[]) => Promise<string>;
  /** The standard name of an HTTP status, such as "Not Found". */
  statusText(status: number): string | undefined;
}

export interface Upload {
  filename: string;
  bytes: Uint8Array;
}
