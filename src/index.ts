export { type Diagnostic, KilnError, type Location } from "./diagnostics/diagnostic.js";
export { formatDiagnostics } from "./diagnostics/format.js";
export type { FileMap, ProjectFile } from "./emit/file-map.js";
export { type Created, createProject } from "./project/create.js";
export { type GenerateOptions, generateProject, type GenerateReport } from "./project/generate.js";
export type { ScaffoldOptions } from "./project/scaffold-options.js";
export { type Scaffold, scaffoldProject } from "./project/scaffold.js";
export { VERSION } from "./version.js";
