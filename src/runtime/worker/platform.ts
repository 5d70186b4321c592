import { STATUS_CODES } from "node:http";
import { ToolError, SettingsError } from "../../base/errors.js";
import { lackedByWorkers } from "../../conventions/variables.js";
import { MIB, measureMemoryWith } from "../base/memory.js";
import { cryptography } from "../base/cryptography.js";
import type { Platform } from "../core/platform.js";
import type { TimeLimit } from "../schema/timed-pattern.js";
import type { Environment } from "../base/caller.js";
import { variableValueOf } from "../base/variable-reader.js";
import { fetchTransport } from "./transport.js";

/** The project files that resources read, by path. */
export type Files = Record<string, Uint8Array>;

/** All the requests that one isolate serves share this. */
const ISOLATE_BYTES = 128 * MIB;

function lacking(what: string, hint?: string): never {
  throw new ToolError("NOT_IMPLEMENTED", `This server runs as a Worker, which cannot ${what}.`, {
    hint,
  });
}

/** A Worker has no thread to stop, and a match that ran on would hold up every caller. */
export const refuseSlowMatch: TimeLimit = () =>
  lacking(
    "check a text of this length against a pattern that may backtrack",
    "Nothing was done. The operator can give the argument a simpler `pattern` in mcp.yaml.",
  );

const loadCharsets: Platform["loadCharsets"] = async () => (await import("iconv-lite")).default;

export function workerPlatform(files: Files): Platform {
  measureMemoryWith(() => ISOLATE_BYTES);
  return {
    cryptography,
    openTransport: async () => fetchTransport,
    loadCharsets,
    statusText: (status) => STATUS_CODES[status],
    readUpload: async () => lacking("read files", "Give the content as base64."),
    saveFile: async () => lacking("save files"),
    projectFile: () => lacking("read files"),
    async readProjectFile(path, declaredType) {
      const { filePart } = await import("../core/file-part.js");
      return filePart(files[path] ?? lacking(`read ${path}`), path, declaredType, loadCharsets);
    },
    readWorkbook: async (job) => (await import("#workbook")).readWorkbook(job),
    runJq: async () =>
      lacking("run a filter", "Narrow the result with `select` or the tool's own arguments."),
  };
}

/** A Worker's variables as text. Wrangler also gives numbers, lists and objects, beside its bindings. */
export function textVariables(bindings: object): Environment {
  const entries = Object.entries(bindings).flatMap(([name, value]: [string, unknown]) => {
    if (["string", "number", "boolean"].includes(typeof value) || Array.isArray(value))
      return [[name, String(value)]];
    const isJson = value && Object.getPrototypeOf(value) === Object.prototype;
    return isJson ? [[name, JSON.stringify(value)]] : [];
  });
  return Object.fromEntries(entries) as Environment;
}

/** A setting that would be ignored must stop the start, since its operator relies on it. */
export function refuseUnsupported(env: Environment): void {
  for (const [name, value] of Object.entries(env)) {
    const lack = variableValueOf(value) && lackedByWorkers(name);
    if (lack) throw new SettingsError(`${name} is set, but a Worker has no ${lack}. Remove it.`);
  }
}
