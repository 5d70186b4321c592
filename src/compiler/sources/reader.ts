import { resolve } from "node:path";
import { type Diagnostic, KilnError } from "../diagnostics/diagnostic.js";
import { assembleSource } from "../openapi/assemble.js";
import { parseSpec, readBytes } from "../openapi/parse.js";
import type { ReadOptions, Source } from "../openapi/source.js";

/** Turns one kind of location into an OpenAPI document. */
export interface Reader {
  /** Throws `KilnError` if the location is this reader's kind of source and cannot be read. */
  read(location: string, options: ReadOptions): Promise<Source | Declined>;
}

/** The location holds something else, so the next reader is asked. */
export interface Declined {
  /** What it holds instead. This is shown only if the next reader fails too. */
  declined: readonly Diagnostic[];
}

/** The source holds several applications. The wizard catches this to ask which one. */
export class GroupRequiredError extends KilnError {
  readonly groups: readonly string[];

  constructor(source: string, groups: readonly string[]) {
    super([
      {
        severity: "error",
        code: "group-required",
        message: `This source holds ${groups.length} applications, and one server wraps one: ${groups.join(", ")}.`,
        fix: `Choose one with --group, or api.group in mcp.yaml. For example: --group ${groups[0]}`,
        location: { file: source },
      },
    ]);
    this.groups = groups;
  }
}

/** A single spec has no groups. A user who asked for one is told that all of the spec was read. */
export function warnOfIgnoredGroup(
  source: Source,
  file: string,
  group: string | undefined,
): Source {
  if (group === undefined) return source;
  source.diagnostics.push({
    severity: "warning",
    code: "group-ignored",
    message: `This is one spec, so the group "${group}" chooses nothing, and all of the spec is read.`,
    fix: "Give the service's base URL to choose among its groups, or choose operations with --include. Otherwise leave out --group, or api.group in mcp.yaml.",
    location: { file },
  });
  return source;
}

/** Reads a spec from a JSON or YAML file. */
export const fileReader: Reader = {
  async read(location, options) {
    const parsed = parseSpec(
      await readBytes(resolve(options.cwd, location), location),
      location,
      options.otherCharset,
    );
    const origin = { kind: "file", location, overlays: options.overlays } as const;
    const source = await assembleSource(parsed, origin, options);
    return warnOfIgnoredGroup(source, location, options.group);
  },
};
