export type { Caller } from "./caller.js";
export { Content, audio, binary, image, resource, text } from "./content.js";
export { defineServer, defineTool } from "./definition.js";
export type { CodeTool, FailedCall, Hooks, ServerDefinition } from "./definition.js";
export { ToolError } from "./errors.js";
export type { ErrorCode } from "./errors.js";
export type {
  Call,
  HandlerContext,
  PromptHandler,
  PromptMessage,
  ResourceHandler,
  ToolHandler,
} from "./handler.js";
export type { Logger } from "./log/logger.js";
