import { portableStem } from "../plan/file-names.js";
import type { CapabilityPlan, Section } from "../plan/server.js";

export const CATALOG = "src/generated/catalog.ts";
export const OVERVIEW = "src/generated/README.md";

export const RUNTIME = {
  bundle: "src/runtime/build/bundle.ts",
  catalog: "src/runtime/catalog.ts",
  handler: "src/runtime/handler.ts",
  mock: "src/runtime/testing/mock.ts",
  operation: "src/runtime/operation.ts",
  serve: "src/runtime/serve.ts",
  testing: "src/runtime/testing/index.ts",
} as const;

export const toolsModule = (file: string): string => `src/generated/tools/${file}.ts`;
export const listingModule = (file: string): string => `src/generated/listings/${file}.json`;

/** Where a resource, a prompt or anything with a handler has its own module. */
export function capabilityModule(section: Section, { name, handler }: CapabilityPlan): string {
  return `src/generated/${handler ? "handlers" : section}/${portableStem(name)}.ts`;
}
