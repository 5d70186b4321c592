import type { ZodType } from "zod";
import type { Caller } from "../base/caller.js";
import type { Access, Catalog } from "../../contract/catalog.js";
import type { ToolError } from "../../base/errors.js";
import type { TOOL_KEYS, ValuesOf } from "../../base/manifest-keys.js";
import type {
  HandlerContext,
  Parsed,
  PromptHandler,
  ResourceHandler,
  WrittenSchema,
  ToolHandler,
} from "./handler.js";
import type { Operation } from "../../contract/operation.js";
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

/** Operations that code may call. `operations` in `src/generated/api.ts` gives them. */
export interface Uses<Api> {
  operations: Record<string, Operation>;
  /** Never set: it only carries the type. */
  readonly api?: Api;
}

/** What tools, resources and prompts in code have in common. */
interface InCode<Input extends WrittenSchema, Api> extends Omit<Access, "writes"> {
  name: string;
  title?: string;
  /** An object schema, of Zod 4 or 3. Its defaults are applied before the handler runs. */
  input?: Input;
  uses?: Uses<Api>;
  timeoutMs?: number;
}

export interface CodeTool<
  Input extends WrittenSchema = ZodType,
  Output extends WrittenSchema = ZodType,
  Api = {},
>
  extends InCode<Input, Api>, ValuesOf<typeof TOOL_KEYS> {
  description: string;
  /** An object schema, advertised as `outputSchema`. */
  output?: Output;
  readOnly?: boolean;
  destructive?: boolean;
  idempotent?: boolean;
  /** Whether the user is asked first. By default, when the tool is `destructive`. */
  confirm?: boolean;
  /** Stays listed in search mode. */
  pinned?: boolean;
  handler: ToolHandler<Parsed<Input>, Parsed<Output>, Api>;
}

/** Offers values for an argument, given what has been typed and the arguments that are settled. */
export type Completer<Api> = (
  given: { typed: string; settled: Record<string, string> },
  context: HandlerContext<Api>,
) => string[] | Promise<string[]>;

type Completers<Input extends WrittenSchema, Api> = {
  [Name in keyof Parsed<Input>]?: Completer<Api>;
};

/** One resource of a template, as a host shows it in a list. */
export interface ResourceInstance {
  uri: string;
  name: string;
  title?: string;
  description?: string;
}

export interface CodeResource<Input extends WrittenSchema = ZodType, Api = {}> extends InCode<
  Input,
  Api
> {
  /** A fixed URI, or a template using `{name}`, `{+name}` and `{?a,b}`. */
  uri: string;
  description?: string;
  mimeType?: string;
  /** The instances of a template that `resources/list` shows. */
  list?: (context: HandlerContext<Api>) => ResourceInstance[] | Promise<ResourceInstance[]>;
  complete?: Completers<Input, Api>;
  handler: ResourceHandler<Parsed<Input>, Api>;
}

export interface CodePrompt<Input extends WrittenSchema = ZodType, Api = {}> extends InCode<
  Input,
  Api
> {
  description?: string;
  complete?: Completers<Input, Api>;
  handler: PromptHandler<Parsed<Input>, Api>;
}

/** A definition, whatever its input and its operations. */
type Any<Definition> = Omit<Definition, "handler" | "list" | "complete"> & {
  handler: (input: never, context: never) => unknown;
  list?: (context: never) => unknown;
  complete?: Record<string, ((given: never, context: never) => unknown) | undefined>;
};

export type AnyCodeTool = Omit<CodeTool<WrittenSchema, WrittenSchema, unknown>, "handler"> & {
  handler: ToolHandler<never, unknown, never>;
};
export type AnyCodeResource = Any<CodeResource<WrittenSchema, unknown>>;
export type AnyCodePrompt = Any<CodePrompt<WrittenSchema, unknown>>;

export interface ServerDefinition {
  catalog: Catalog;
  hooks?: Hooks;
  tools?: AnyCodeTool[];
  resources?: AnyCodeResource[];
  prompts?: AnyCodePrompt[];
}

export function defineServer(definition: ServerDefinition): ServerDefinition {
  return definition;
}

/** Defines a tool in code. The handler's input and output are typed from the Zod schemas. */
export function defineTool<
  Input extends WrittenSchema = ZodType,
  Output extends WrittenSchema = ZodType,
  Api = {},
>(tool: CodeTool<Input, Output, Api>): CodeTool<Input, Output, Api> {
  return tool;
}

/** Defines a resource in code. `input` describes the variables of its URI. */
export function defineResource<
  Input extends WrittenSchema = ZodType<Record<string, string>>,
  Api = {},
>(resource: CodeResource<Input, Api>): CodeResource<Input, Api> {
  return resource;
}

export function definePrompt<Input extends WrittenSchema = ZodType, Api = {}>(
  prompt: CodePrompt<Input, Api>,
): CodePrompt<Input, Api> {
  return prompt;
}
