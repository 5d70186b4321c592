import type { Caller } from "../base/caller.js";
import type { Content } from "../base/content.js";
import type { Logger } from "../base/logger.js";

/**
 * A typed request to the upstream. It gives the reply unmasked: JSON as a value, text as a string,
 * a binary as `Content` and an empty reply as `undefined`. A failure is thrown as a `ToolError`.
 */
export type Call<Args, Reply = unknown> = {} extends Args
  ? (args?: Args) => Promise<Reply>
  : (args: Args) => Promise<Reply>;

/** A schema of Zod 4 or of Zod 3. */
export interface WrittenSchema {
  readonly _output: unknown;
}

export type Parsed<Given extends WrittenSchema> = Given["_output"];

export interface HandlerContext<Api = {}, Wrapped = never> {
  log: Logger;
  /** Aborted when the client cancels or the deadline passes. */
  signal: AbortSignal;
  caller: Caller;
  /** The operations in `uses`, by `METHOD /path`. */
  api: Api;
  /** The operation that this handler wraps. */
  upstream: Wrapped;
  /** Tells the client how far the work is, if it asked to be told. It never rejects. */
  progress: (done: number, total?: number, message?: string) => Promise<void>;
  /**
   * Shows the user a form, and gives their answers, or `undefined` if they decline. The handler waits
   * where it is, so nothing before the question runs twice. `key` names the form in the protocol.
   */
  ask: <Form extends WrittenSchema>(
    message: string,
    form: Form,
    options?: { key?: string },
  ) => Promise<Parsed<Form> | undefined>;
  /** The absolute path of a data file, given relative to the project. */
  projectFile: (path: string) => string;
}

type Handler<Input, Result, Api, Wrapped> = (
  input: Input,
  context: HandlerContext<Api, Wrapped>,
) => Result | Promise<Result>;

/** Returns JSON, a string, or content made with `text`, `image`, `audio`, `binary` or `resource`. */
export type ToolHandler<Input, Output = unknown, Api = {}, Wrapped = never> = Handler<
  Input,
  Output | Content | Content[],
  Api,
  Wrapped
>;

/** Returns what a tool may, or bytes. `undefined` means that there is no such resource. */
export type ResourceHandler<Input, Api = {}, Wrapped = never> = Handler<
  Input,
  unknown,
  Api,
  Wrapped
>;

/** A string or `Content` on its own is the user's message. */
export type PromptMessage =
  | string
  | Content
  | { role: "user" | "assistant"; content: string | Content };

export type PromptHandler<Input, Api = {}, Wrapped = never> = Handler<
  Input,
  PromptMessage | PromptMessage[],
  Api,
  Wrapped
>;
