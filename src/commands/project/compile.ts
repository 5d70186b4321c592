import { join } from "node:path";
import { isError } from "../../compiler/diagnostics/diagnostic.js";
import { emitServer } from "../../compiler/emit/emit.js";
import type { FileMap } from "../../compiler/emit/file-map.js";
import type { CodeDefinition } from "../../compiler/manifest/in-code/read.js";
import { type PlanInput, planServer } from "../../compiler/plan/plan.js";
import type { Plan } from "../../compiler/plan/server.js";
import { isFile } from "../../compiler/write/disk.js";
import { DIALECTS } from "./frameworks.js";

export interface CompileInput extends Pick<PlanInput, "manifest" | "api" | "previous"> {
  /** The folder to look in for the files that the manifest names. Without it they are taken on trust. */
  root?: string | undefined;
  inCode?: CodeDefinition[];
}

export interface Compiled extends Plan {
  /** Empty when there are errors. */
  files: FileMap;
}

export function planProject({ root, ...input }: CompileInput): Plan {
  const hasFile = root === undefined ? undefined : (path: string) => isFile(join(root, path));
  return planServer({ ...input, dialects: DIALECTS, hasFile });
}

export async function compile({ inCode, ...input }: CompileInput): Promise<Compiled> {
  const plan = planProject(input);
  const hasErrors = plan.diagnostics.some(isError);
  return { ...plan, files: hasErrors ? new Map() : await emitServer(plan.server, inCode) };
}
