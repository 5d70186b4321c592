import { RUNTIME_FOLDER } from "../../conventions/runtime-package.js";
import { portableStem } from "../plan/naming/file-names.js";
import type { CapabilityPlan, Section } from "../plan/server.js";

export const CATALOG = "src/generated/catalog.ts";
export const OVERVIEW = "src/generated/README.md";

/** The entry points of the prebuilt runtime. `scripts/runtime.js` builds them. */
export const RUNTIME = {
  index: `${RUNTIME_FOLDER}/index.js`,
  generated: `${RUNTIME_FOLDER}/generated.js`,
  mount: `${RUNTIME_FOLDER}/mount.js`,
  node: `${RUNTIME_FOLDER}/node.js`,
  sandbox: `${RUNTIME_FOLDER}/sandbox/index.js`,
  signIn: `${RUNTIME_FOLDER}/sign-in.js`,
  testing: `${RUNTIME_FOLDER}/testing.js`,
  tooling: `${RUNTIME_FOLDER}/tooling.js`,
} as const;

export const toolsModule = (file: string): string => `src/generated/tools/${file}.ts`;
export const listingModule = (file: string): string => `src/generated/listings/${file}.json`;

/** Where a resource, a prompt or anything with a handler has its own module. */
export function capabilityModule(section: Section, { name, handler }: CapabilityPlan): string {
  return `src/generated/${handler ? "handlers" : section}/${portableStem(name)}.ts`;
}

export const GENERATED_FOLDERS = ["src/generated", "src/runtime", "test/generated", RUNTIME_FOLDER];
