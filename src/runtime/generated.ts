// What the code in a project's src/generated/ imports.
export type {
  Catalog,
  HandlerTool,
  PromptSource,
  ResourceSource,
  Tool,
} from "../contract/catalog.js";
export type { Operation } from "../contract/operation.js";
export * from "./schema/builders.js";
export { timed } from "./schema/timed-pattern.js";
export { decimal, int64 } from "../wire/schema/numbers.js";
