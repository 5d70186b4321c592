import type { Api } from "../../compiler/api/api.js";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import type { PresetName } from "../../compiler/dialects/names.js";
import type { FileMap } from "../../compiler/emit/output.js";
import type { CodeDefinition } from "../../compiler/manifest/in-code/syntax.js";
import type { ParsedManifest } from "../../compiler/manifest/parse.js";
import type { ReadOptions } from "../../compiler/openapi/source.js";
import type { OperationSelection } from "../../compiler/plan/assign.js";
import type { Server } from "../../compiler/plan/server.js";
import type { PackageManager } from "../project/package-manager.js";
import type { Workspace } from "../project/workspace.js";

/** What describes one API. */
export interface ApiOptions extends Pick<ReadOptions, "group"> {
  /** A spec file or URL, a running service, Spring source or a manifest. Without it, a starter is made. */
  from?: string;
  /** OpenAPI Overlay files, applied now and at each generation. */
  overlays?: string[];
  baseUrl?: string;
  envelope?: PresetName;
  /** What means success in the envelope that the source shows, such as `0` or `0,200`. */
  envelopeSuccess?: string;
}

export interface ScaffoldOptions
  extends ApiOptions, OperationSelection, Pick<ReadOptions, "headers" | "allowRemoteRefs"> {
  /** Where the project will be. The manifest names its source relative to this. */
  dir: string;
  /** What relative paths resolve against. The process's folder by default. */
  cwd?: string;
  /** Named APIs, beside or in place of `from`. The envelope above is their default. */
  apis?: Record<string, ApiOptions & { from: string }>;
  /** The starter to make when there is no source. */
  template?: TemplateName;
  /** The folder's name by default. */
  name?: string;
  /** Give each API `perUser`. */
  perUser?: boolean;
  /** Also write a Dockerfile and a Kubernetes Deployment. */
  deploy?: boolean;
  /** Also write a CI file that runs the drift check, and the tarball of mcpkiln for it. */
  ci?: "github" | "gitlab";
  /** By default, that of the workspace around the project, or else the one that started this process. */
  packageManager?: PackageManager;
  onProgress?: (step: string) => void;
}

export interface CreateOptions extends ScaffoldOptions {
  install: boolean;
  verbose?: boolean;
  /** Run `git init` in the project. */
  git?: boolean;
  /** Build the server, and add it to this host. */
  connect?: string;
}

export interface Created {
  root: string;
  server: Server;
  packageManager: PackageManager;
  diagnostics: Diagnostic[];
}

/** The options with their defaults settled. `root` is absolute. */
export interface Scaffolding extends ScaffoldOptions, Pick<CreateOptions, "git"> {
  cwd: string;
  root: string;
  packageManager: PackageManager;
  workspace?: Workspace;
}

/** What a new project starts from. */
export interface Seed {
  manifest: ParsedManifest;
  api?: Api;
  /** Where the files that the manifest names are, if they must be checked. */
  filesFrom?: string;
  /** Files to add, which win over emitted ones. */
  files: FileMap;
  inCode?: CodeDefinition[];
  diagnostics: Diagnostic[];
}

/** The starters that need no source. Each folder of `templates/` that is named here holds its files. */
export const TEMPLATES = {
  starter: {
    teaches: "A tool, a resource and a prompt, with no API",
    files: ["src/handlers/count_words.ts", "test/count_words.test.ts"],
  },
  api: {
    teaches: "A small API, with a handler that joins two of its calls",
    files: ["openapi.yaml", "src/handlers/order_summary.ts", "test/order_summary.test.ts"],
  },
  remote: {
    teaches: "A server over HTTP with sign-in, scopes and tools in code",
    files: ["src/server.ts", "src/notes.ts", "test/sign-in.test.ts", "evals.yaml"],
  },
};

export type TemplateName = keyof typeof TEMPLATES;
