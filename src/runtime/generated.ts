// What the code in a project's src/generated/ imports.
export type {
  Catalog,
  HandlerTool,
  PromptSource,
  ResourceSource,
  Tool,
} from "../contract/catalog.js";
export type { Operation } from "../contract/operation.js";
export * from "./schema/index.js";
