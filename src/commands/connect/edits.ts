import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject, listOf } from "../../base/json.js";

export type ConfigPath = (string | number)[];

/** Sets the value at `path` or, with `undefined`, removes it. */
export interface ConfigEdit {
  path: ConfigPath;
  value: unknown;
}

/** A configuration file's syntax. An edit leaves all other text as it is. */
export interface Format {
  /** Throws `SyntaxFault`. */
  parse(text: string): unknown;
  edit(text: string, edit: ConfigEdit): string;
}

/** Says where a file is broken without quoting it: it may hold other servers' secrets. */
export class SyntaxFault extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

/** The keys that say how to reach a server. All others are the user's. */
const TRANSPORT_KEYS = ["type", "command", "args", "url", "httpUrl"];
export const LIMIT = "MCP_MAX_RESULT_BYTES";
/** Ours is only a default, so one that the user has set stays. */
const isDefault = (name: string, value: unknown): boolean =>
  name === LIMIT || (name === "MCP_CONFIRM" && value === "page");
const BUILT_SERVER = /(^|[\\/])dist[\\/]server\.js$/;

/** The fewest edits that turn an existing entry into `wanted`. Paths start at the entry. */
export function entryEdits(existing: JsonObject, wanted: JsonObject): ConfigEdit[] {
  // opencode lists the arguments after the program, under `command`.
  const listKey = Array.isArray(wanted.command) ? "command" : "args";
  const script = listOf(wanted[listKey]).at(-1);
  const args = script ? listOf(existing[listKey]) : [];
  const position = args.findIndex((each) => BUILT_SERVER.test(String(each)));
  // The user's own Node, and the flags around our script, stay.
  const keepsLaunch = position >= 0 && isNode([existing.command].flat()[0]);
  const isSameTransport = "command" in existing === "command" in wanted;

  const sets = Object.entries(wanted).flatMap(([key, value]): ConfigEdit[] => {
    if (keepsLaunch && key === listKey)
      return args[position] === script ? [] : [{ path: [key, position], value: script }];
    if (keepsLaunch && key === "command") return [];
    const old = existing[key];
    if (isObject(value) && isObject(old)) {
      return Object.entries(value)
        .filter(([name, inner]) => old[name] !== inner && !(isDefault(name, inner) && name in old))
        .map(([name, inner]) => ({ path: [key, name], value: inner }));
    }
    return isDeepStrictEqual(old, value) ? [] : [{ path: [key], value }];
  });
  const removals = TRANSPORT_KEYS.filter(
    (key) => key in existing && !(key in wanted) && !(key === "type" && isSameTransport),
  ).map((key) => ({ path: [key], value: undefined }));
  const unused =
    "command" in wanted ? [] : ["env", "environment"].filter((key) => isOurs(existing[key]));
  return [...sets, ...removals, ...unused.map((key) => ({ path: [key], value: undefined }))];
}

/** Whether these are only the variables that `connect` itself writes for a local server. */
export function isOurs(variables: unknown): boolean {
  const names = Object.keys(isObject(variables) ? variables : {});
  return names.length > 0 && names.every((name) => name === LIMIT || name === "MCP_CONFIRM");
}

function isNode(command: unknown): boolean {
  if (typeof command !== "string" || !/(^|[\\/])node(\.exe)?$/i.test(command)) return false;
  return !/[\\/]/.test(command) || existsSync(command);
}

/** What a parsed file should mean after an edit. */
export function edited(data: unknown, { path: [key, ...rest], value }: ConfigEdit): unknown {
  if (key === undefined) return value;
  if (Array.isArray(data)) return data.with(Number(key), value);
  const entries = new Map(Object.entries(isObject(data) ? data : {}));
  const inner = edited(entries.get(String(key)), { path: rest, value });
  if (inner === undefined) entries.delete(String(key));
  else entries.set(String(key), inner);
  return Object.fromEntries(entries);
}
