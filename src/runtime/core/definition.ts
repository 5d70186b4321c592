import type { ZodType, output } from "zod";
import type { Caller } from "../base/caller.js";
import type { Access, Catalog } from "../../contract/catalog.js";
import type { ToolError } from "../../contract/errors.js";
import type { ToolHandler } from "./handler.js";
import type { Logger } from "../base/logger.js";
import type { UpstreamHooks } from "../upstream/types.js";

export type CapabilityKind = "tool" | "resource" | "prompt";

export interface FailedCall {
  kind: CapabilityKind;
  capability: string;
  args: Record<string, unknown>;
  caller: Caller;
  log: Logger;
  signal: AbortSignal;
}

export interface Hooks extends UpstreamHooks {
  /**
   * May return a stand-in, in any form a handler may return, which is then marked as a fallback.
   * `undefined` lets the failure stand. It is never asked about a refusal: bad arguments, a caller
   * without permission, or a missing confirmation.
   */
  onFailure?: (error: ToolError, call: FailedCall) => unknown;
}

export interface CodeTool<
  Input extends ZodType = ZodType,
  Output extends ZodType = ZodType,
> extends Access {
  name: string;
  title?: string;
  description: string;
  /** An object schema. Its defaults are applied before the handler runs. */
  input?: Input;
  /** An object schema, advertised as `outputSchema`. */
  output?: Output;
  readOnly?: boolean;
  destructive?: boolean;
  idempotent?: boolean;
  /** Whether the user is asked first. By default, when the tool is `destructive`. */
  confirm?: boolean;
  /** Stays listed in search mode. */
  pinned?: boolean;
  keywords?: string[];
  timeoutMs?: number;
  handler: ToolHandler<output<Input>, output<Output>>;
}

/** A tool defined in code, whatever its input. */
export type AnyCodeTool = Omit<CodeTool, "handler"> & { handler: ToolHandler<never> };

export interface ServerDefinition {
  catalog: Catalog;
  hooks?: Hooks;
  tools?: AnyCodeTool[];
}

export function defineServer(definition: ServerDefinition): ServerDefinition {
  return definition;
}

/** Defines a tool in code. The handler's input and output are typed from the Zod schemas. */
export function defineTool<Input extends ZodType, Output extends ZodType>(
  tool: CodeTool<Input, Output>,
): CodeTool<Input, Output> {
  return tool;
}
