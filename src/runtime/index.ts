export type { Caller } from "./base/caller.js";
export { Content, audio, binary, image, resource, text } from "./base/content.js";
export { definePrompt, defineResource, defineServer, defineTool } from "./core/definition.js";
export type {
  CodePrompt,
  CodeResource,
  CodeTool,
  FailedCall,
  Hooks,
  ResourceInstance,
  ServerDefinition,
  Uses,
} from "./core/definition.js";
export { ToolError } from "../base/errors.js";
export type { ErrorCode } from "../base/errors.js";
export type {
  Call,
  HandlerContext,
  PromptHandler,
  PromptMessage,
  ResourceHandler,
  ToolHandler,
} from "./core/handler.js";
export { withHeaders } from "./core/handler-reads.js";
export { pagesOf } from "./features/paging/pages-of.js";
export type { WithHeaders } from "./core/handler-reads.js";
export type { LoginCall, LoginHook, LoginResult } from "./upstream/types.js";
export type { Logger } from "./base/logger.js";
