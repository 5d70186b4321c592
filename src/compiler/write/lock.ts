import { hash } from "node:crypto";
import satisfies from "semver/functions/satisfies.js";
import * as z from "zod";
import { sortedBy } from "../../base/order.js";
import { expandShared } from "../../base/shared-json.js";
import { VERSION } from "../../version.js";
import { fail, type Diagnostic } from "../diagnostics/diagnostic.js";
import { Surface } from "../diff/surface.js";
import { surfaceOf } from "../diff/record.js";
import { sharingJson } from "../emit/json.js";
import type { FileMap } from "../emit/output.js";
import type { Server } from "../plan/server.js";
import {
  LOCK,
  readIfPresent,
  isGeneratedPath,
  type FileContent,
  hashContent,
  STATE_FOLDER,
} from "./disk.js";

const LOCK_VERSION = 3;
/** At this depth of a surface, each argument and each property of a schema has one line. */
const FACT_DEPTH = 4;

/**
 * The text of `mcpkiln.lock`. It is JSON, laid out for git: one fact on a line, and a blank line
 * between hashes, because changes to neighbouring lines do not merge.
 */
export function lockFile(files: FileMap, server: Server): string {
  const hashes = sortedBy(files, ([path]) => path)
    .filter(([path, file]) => file.owner === "generated" && path !== LOCK)
    .map(
      ([path, file]) =>
        `\t\t${JSON.stringify(path)}: ${printFingerprint(fingerprint(path, file.content))}`,
    );
  const members = [
    `"lockVersion": ${LOCK_VERSION}`,
    `"generator": ${JSON.stringify(VERSION)}`,
    `"files": {\n${hashes.join(",\n\n")}\n\t}`,
  ];
  const surface = sharingJson(surfaceOf(server), FACT_DEPTH);
  return `{\n\t${members.join(",\n\t")},${surface.slice("{".length)}\n`;
}

function printFingerprint(hashes: string | string[]): string {
  if (typeof hashes === "string") return `"${hashes}"`;
  return `[\n${hashes.map((hash) => `"${hash}"`).join(",\n\n")}\n\t\t]`;
}

const LockData = Surface.extend({
  lockVersion: z.literal([1, 2, LOCK_VERSION]),
  generator: z.string(),
  files: z.record(z.string(), z.union([z.string(), z.array(z.string())])),
});
type LockData = z.infer<typeof LockData>;

export interface Lock {
  state: "valid" | "missing" | "conflicted" | "damaged";
  /** The files that were generated. Only a valid lock vouches for their hashes. */
  files: Map<string, string | undefined>;
  surface?: Surface;
  diagnostics: Diagnostic[];
}

const CONFLICT = /^<{7}.*\n([^]*?)(?:^\|{7}.*\n[^]*?)?^={7}\n([^]*?)^>{7}.*\n?/gm;
const TROUBLE = {
  missing: "is missing",
  conflicted: "has merge conflicts",
  damaged: "is not in the format that mcpkiln writes",
};

/** Reads what can be trusted of the lock. Stops if a newer mcpkiln wrote it. */
export function readLock(root: string): Lock {
  return parseLock(readIfPresent(root, LOCK)?.toString());
}

export function parseLock(content: string | undefined): Lock {
  const text = content?.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  if (text === undefined) return untrusted("missing", []);
  refuseNewer(text);
  const data = parse(text);
  if (data) return trusted(data);
  if (!/^(<{7}|>{7})/m.test(text)) return untrusted("damaged", []);
  const sides = ["$1", "$2"].flatMap((side) => parse(text.replace(CONFLICT, side)) ?? []);
  return untrusted("conflicted", sides);
}

function parse(text: string): LockData | undefined {
  try {
    const data: unknown = expandShared(JSON.parse(text));
    // Zod's copy would lack the keys that it was not told of, and any named __proto__.
    return LockData.safeParse(data).success ? migrated(data as LockData) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Version 1 has one hash for each file, which is still accepted, and no word on permissions.
 * Version 2 only lacks shared values.
 */
function migrated(data: LockData): LockData {
  return data.lockVersion === 1 ? { ...data, lacksPermissions: true } : data;
}

function trusted(data: LockData): Lock {
  const lock: Lock = { state: "valid", files: new Map(), surface: data, diagnostics: [] };
  for (const [path, hash] of Object.entries(data.files)) {
    if (isGeneratedPath(path)) {
      lock.files.set(path, String(hash));
      continue;
    }
    lock.diagnostics.push({
      severity: "warning",
      code: "foreign-lock-entry",
      message: `The lock lists ${JSON.stringify(path)}, where mcpkiln generates nothing. The entry is ignored.`,
      fix: 'Run "mcpkiln generate", which drops it, and commit the lock.',
      location: { file: LOCK },
    });
  }
  return lock;
}

/** The sides of a merge still tell which files were generated, and what names were bound to. */
function untrusted(state: keyof typeof TROUBLE, sides: LockData[]): Lock {
  const paths = sides.flatMap((side) => Object.keys(side.files)).filter(isGeneratedPath);
  const [ours, theirs] = sides;
  return {
    state,
    files: new Map(paths.map((path) => [path, undefined])),
    surface: ours && {
      toolMode: ours.toolMode,
      settings: theirs?.settings && ours.settings,
      redact: ours.redact,
      code: ours.code ?? theirs?.code,
      lacksPermissions: ours.lacksPermissions ?? theirs?.lacksPermissions,
      tools: { ...theirs?.tools, ...ours.tools },
      resources: { ...theirs?.resources, ...ours.resources },
      prompts: { ...theirs?.prompts, ...ours.prompts },
      schemas: { ...theirs?.schemas, ...ours.schemas },
    },
    diagnostics: [
      {
        severity: "warning",
        code: `${state}-lock`,
        message: `${LOCK} ${TROUBLE[state]}. Generated files that match the output are accepted, and the rest count as edited.`,
        location: { file: LOCK },
      },
    ],
  };
}

/** Reads the text, not the JSON: a later format, or either side of a conflict, must stop us too. */
function refuseNewer(text: string): void {
  const stated = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].map((match) => match[1] ?? "");
  const newer = stated(/"generator"\s*:\s*"(\d[\w.+-]*)"/g).find((version) =>
    satisfies(version, `>${VERSION}`, { includePrerelease: true }),
  );
  const isLaterFormat = stated(/"lockVersion"\s*:\s*(\d+)/g).some((n) => Number(n) > LOCK_VERSION);
  if (newer === undefined && !isLaterFormat) return;
  fail({
    code: "newer-lock",
    message: `This project was generated by a newer mcpkiln${newer ? ` (${newer})` : ""} than this one (${VERSION}). Regenerating would revert its runtime.`,
    fix: `Upgrade mcpkiln${newer ? ` to ${newer} or later` : ""}. To downgrade on purpose, delete ${LOCK} and run with --force.`,
    location: { file: LOCK },
  });
}

/** The files that several capabilities share, and where each one's part ends. */
const SHARED: [path: RegExp, boundary: string | RegExp][] = [
  [/^src\/generated\/README\.md$/, "\n\n#"],
  [/^src\/generated\/catalog\.ts$/, "\n    },\n"],
  [/^(?:src|test)\/generated\/(?:tools\/[^/]+|[^/]+\.test)\.ts$/, "\n\n"],
  // Up to version 2, these were indented with spaces.
  [/^(?:src\/generated\/listings|test\/generated\/samples)\//, /\n(?:\t| {2})\},\n/],
  [/^openapi\..*json$/, "\n\t\t\t},\n"],
];

/**
 * What the lock records of a generated file. A shared file has a digest for each part, so that two
 * branches that change different tools merge into the very lock that generating would write.
 */
function fingerprint(path: string, content: FileContent): string | string[] {
  const boundary = SHARED.find(([pattern]) => pattern.test(path))?.[1];
  if (boundary === undefined) return hashContent(content);
  // Latin-1 keeps every byte, so an edit that is not valid UTF-8 still shows.
  const text = Buffer.from(content).toString("latin1").replaceAll("\r\n", "\n");
  return text.split(boundary).map((part) => hash("sha256", part).slice(0, 12));
}

/** The forms that a record of this content may have: today's, and the whole hash of a journal or an older lock. */
export function recordsOf(path: string, content: FileContent): string[] {
  return [String(fingerprint(path, content)), hashContent(content)];
}

export const JOURNAL = `${STATE_FOLDER}/journal.json`;

const Journal = z.array(z.tuple([z.string(), z.string()]));

/**
 * The path and hash of each generated file that an unfinished run may have written. It is saved
 * before the first file and removed after the lock, so the next run can tell those from edits.
 */
export type Journal = z.infer<typeof Journal>;

export function readJournal(root: string): Journal {
  const text = readIfPresent(root, JOURNAL)?.toString() ?? "[]";
  try {
    return Journal.parse(JSON.parse(text)).filter(([path]) => isGeneratedPath(path));
  } catch {
    // Without it files may count as edited, which loses nothing.
    return [];
  }
}
