import { hash } from "node:crypto";
import { type Content, hashContent } from "./disk.js";

/** The files that several capabilities share, and where each one's part ends. */
const SHARED: [path: RegExp, boundary: string][] = [
  [/^src\/generated\/README\.md$/, "\n\n#"],
  [/^src\/generated\/catalog\.ts$/, "\n    },\n"],
  [/^(?:src|test)\/generated\/(?:tools\/[^/]+|[^/]+\.test)\.ts$/, "\n\n"],
  [/^(?:src\/generated\/listings|test\/generated\/samples)\//, "\n  },\n"],
  [/^openapi\..*json$/, "\n\t\t\t},\n"],
];

/**
 * What the lock records of a generated file. A shared file has a digest for each part, so that two
 * branches that change different tools merge into the very lock that generating would write.
 */
export function fingerprint(path: string, content: Content): string | string[] {
  const boundary = SHARED.find(([pattern]) => pattern.test(path))?.[1];
  if (boundary === undefined) return hashContent(content);
  // Latin-1 keeps every byte, so an edit that is not valid UTF-8 still shows.
  const text = Buffer.from(content).toString("latin1").replaceAll("\r\n", "\n");
  return text.split(boundary).map((part) => hash("sha256", part).slice(0, 12));
}

/** The forms that a record of this content may have: today's, and the whole hash of a journal or an older lock. */
export function recordsOf(path: string, content: Content): string[] {
  return [String(fingerprint(path, content)), hashContent(content)];
}
