import { readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import {
  apiVariables,
  optionalVariables,
  type VariableEntry,
} from "../../compiler/emit/variables.js";
import type { Server } from "../../compiler/plan/server.js";
import { VARIABLES, type Variable } from "../../contract/variables.js";
import type { Project } from "./project.js";

/** One way to ship a server. `pack` bundles it into a staging folder, and the form does the rest. */
export interface Form {
  /** The function of the project's runtime that bundles it, and where in the stage. */
  bundler: "bundleServer" | "bundleWorker";
  folder: string;
  /** Throws for a project that this form cannot carry. */
  check?(project: Project): void;
  /** Adds the form's own files to `stage`, and writes what is shipped into `out`. */
  finish(project: Project, stage: string, out: string): Promise<void> | void;
  /** What the user must know or still do. */
  notes(project: Project): string[];
}

/** The files under a folder, relative to it and with `/`. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}

export interface Setting extends VariableEntry {
  type: "string" | "boolean" | "file" | "directory";
  required: boolean;
  default?: string;
  choices?: readonly string[];
}

/** What someone who runs the server on their own machine may need to set, beside the API's own. */
const PERSONAL =
  /^(?:MCP_(?:READ_ONLY|CONFIRM|TAGS|FILES_DIR)|HTTPS?_PROXY|NODE_EXTRA_CA_CERTS)$|API_(?:HEADERS|CLIENT_\w+)$/;

/** The variables that a host's settings form asks for. */
export function settingsOf(server: Server): Setting[] {
  const optional = optionalVariables(server).filter(({ name }) => PERSONAL.test(name));
  return [...apiVariables(server), ...optional].map(({ name, meaning, secret }) => {
    // A named API's variable is the table's, behind a prefix.
    const row = Object.entries<Variable>(VARIABLES).find(([key]) =>
      `_${name}`.endsWith(`_${key}`),
    )?.[1];
    return {
      name,
      meaning: meaning.replaceAll("`", ""),
      // A proxy's address may hold a password.
      secret: secret || name.endsWith("_PROXY"),
      type: typeOf(name, row),
      required: meaning.endsWith(". Required"),
      ...(row?.kind === "choice" && { default: row.default, choices: row.values }),
    };
  });
}

function typeOf(name: string, row: Variable | undefined): Setting["type"] {
  if (row?.kind === "path") return name.endsWith("_DIR") ? "directory" : "file";
  return row?.kind === "switch" ? "boolean" : "string";
}
