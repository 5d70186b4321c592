export { type Diagnostic, KilnError, type Location } from "./compiler/diagnostics/diagnostic.js";
export { formatDiagnostics } from "./compiler/diagnostics/format.js";
export type { FileMap, ProjectFile } from "./compiler/emit/output.js";
export type { NewCapability as Capability } from "./commands/add/entry.js";
export { addCapability } from "./commands/add/add.js";
export { createProject } from "./commands/create/create.js";
export type { Created } from "./commands/create/options.js";
export {
  type GenerateOptions,
  generateProject,
  type GenerateReport,
} from "./commands/generate/generate.js";
export { lintProject } from "./commands/lint/lint.js";
export type { ScaffoldOptions } from "./commands/create/options.js";
export { type Scaffold, scaffoldProject } from "./commands/create/scaffold.js";
export { VERSION } from "./version.js";
