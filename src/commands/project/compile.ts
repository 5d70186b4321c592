import { statSync } from "node:fs";
import { join } from "node:path";
import type { Api } from "../../compiler/api/api.js";
import { isError } from "../../compiler/diagnostics/diagnostic.js";
import { emitServer } from "../../compiler/emit/emit.js";
import type { FileMap } from "../../compiler/emit/file-map.js";
import type { CodeDefinition } from "../../compiler/manifest/in-code/read.js";
import type { ParsedManifest } from "../../compiler/manifest/parse.js";
import { planServer } from "../../compiler/plan/plan.js";
import type { Plan, PreviousBindings } from "../../compiler/plan/server.js";
import { DIALECTS } from "./frameworks.js";

export interface CompileInput {
  manifest: ParsedManifest;
  api?: Api | undefined;
  previous?: PreviousBindings | undefined;
  /** The folder to look in for the files that the manifest names. Without it they are taken on trust. */
  root?: string | undefined;
  inCode?: CodeDefinition[];
}

export interface Compiled extends Plan {
  /** Empty when there are errors. */
  files: FileMap;
}

export async function compile({ root, inCode, ...input }: CompileInput): Promise<Compiled> {
  const plan = planServer({
    ...input,
    dialects: DIALECTS,
    hasFile: root === undefined ? undefined : (path) => isFile(join(root, path)),
  });
  return {
    ...plan,
    files: plan.diagnostics.some(isError) ? new Map() : await emitServer(plan.server, inCode),
  };
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
