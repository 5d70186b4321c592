import { VARIABLES, type Variable } from "../../contract/variables.js";
import {
  apiVariables,
  optionalVariables,
  type VariableEntry,
} from "../../compiler/emit/variables.js";
import type { Server } from "../../compiler/plan/server.js";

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
