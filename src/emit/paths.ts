import { portableStem } from "../plan/naming/file-names.js";
import type { CapabilityPlan, Section } from "../plan/server.js";

export const CATALOG = "src/generated/catalog.ts";
export const OVERVIEW = "src/generated/README.md";

export const RUNTIME = {
  bundle: "src/runtime/node/build/bundle.ts",
  catalog: "src/contract/catalog.ts",
  handler: "src/runtime/core/handler.ts",
  mock: "src/runtime/testing/mock.ts",
  operation: "src/contract/operation.ts",
  serve: "src/runtime/node/serve.ts",
  testing: "src/runtime/testing/index.ts",
} as const;

export const toolsModule = (file: string): string => `src/generated/tools/${file}.ts`;
export const listingModule = (file: string): string => `src/generated/listings/${file}.json`;

/** Where a resource, a prompt or anything with a handler has its own module. */
export function capabilityModule(section: Section, { name, handler }: CapabilityPlan): string {
  return `src/generated/${handler ? "handlers" : section}/${portableStem(name)}.ts`;
}
