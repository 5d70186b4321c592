import type { FileMap } from "../emit/file-map.js";
import type { Server } from "../plan/server.js";
import { printJson } from "../../base/print-json.js";
import { sortedBy } from "../../base/order.js";
import { VERSION } from "../../version.js";
import { fingerprint } from "./fingerprint.js";
import { LOCK } from "./paths.js";
import { SECTIONS, surfaceOf } from "../diff/surface.js";

export const LOCK_VERSION = 2;

/**
 * The text of `mcpkiln.lock`. It is JSON, laid out for git: one fact on a line, and a blank line
 * between hashes, because changes to neighbouring lines do not merge.
 */
export function lockFile(files: FileMap, server: Server): string {
  const surface = surfaceOf(server);
  const hashes = sortedBy(files, ([path]) => path)
    .filter(([path, file]) => file.owner === "generated" && path !== LOCK)
    .map(
      ([path, file]) =>
        `    ${JSON.stringify(path)}: ${printFingerprint(fingerprint(path, file.content))}`,
    );
  const members = [
    `"lockVersion": ${LOCK_VERSION}`,
    `"generator": ${JSON.stringify(VERSION)}`,
    `"files": {\n${hashes.join(",\n\n")}\n  }`,
    `"toolMode": ${JSON.stringify(surface.toolMode)}`,
    `"settings": ${printJson(surface.settings, 1, "  ")}`,
    ...(surface.redact ? [`"redact": ${printJson(surface.redact, 2, "  ")}`] : []),
    ...(surface.code ? [`"code": ${printJson(surface.code, 2, "  ")}`] : []),
    ...SECTIONS.map((section) => `"${section}": ${printJson(surface[section], 3, "  ")}`),
    `"schemas": ${printJson(surface.schemas, 3, "  ")}`,
  ];
  return `{\n  ${members.join(",\n  ")}\n}\n`;
}

function printFingerprint(hashes: string | string[]): string {
  if (typeof hashes === "string") return `"${hashes}"`;
  return `[\n${hashes.map((hash) => `      "${hash}"`).join(",\n\n")}\n    ]`;
}
