import type { ZodType } from "zod";
import type * as z from "zod";
import type {
  ENTRY_KEYS,
  SERVER_KEYS,
  TOOL_KEYS,
  ValuesOf,
  MaskSetting,
  REDACT_KEYS,
} from "../base/manifest-keys.js";
import type { ApiSettings } from "./api-settings.js";
import type { Operation } from "./operation.js";
import type { Sandbox } from "./sandbox.js";

export type JsonSchema = Record<string, unknown>;

/** A tool exactly as `tools/list` shows it. */
export interface ToolDefinition {
  name: string;
  title?: string;
  description: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations: {
    readOnlyHint: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
}

/** Who may see and use a capability. */
export interface Access extends ValuesOf<typeof ENTRY_KEYS> {
  tags?: string[];
  /** Marks a resource or prompt whose operation writes. A tool says so in its annotations. */
  writes?: boolean;
}

/** Why the user must agree to a call. `final` is what cannot be undone. */
export type Hazard = "deletes" | "pays" | "access" | "final";

/** An argument that makes a call ask the user. */
export interface Trigger {
  /** The argument's name, then any fields below it. It passes through lists. */
  path: string[];
  hazard: Hazard;
  /** The values that ask. Without them, any value does. */
  values?: unknown[];
  /** Leaving it out chooses one of `values`. */
  byDefault?: boolean;
}

/** What is known about a tool without loading its code. */
export interface ToolListing extends Access, ValuesOf<typeof TOOL_KEYS> {
  definition: ToolDefinition;
  /** Its purpose is to issue a secret in these fields, which are masked. */
  issues?: string[];
  /** The user is asked before it runs. */
  confirm?: boolean;
  hazard?: Hazard;
  /** Without `confirm`, the user is asked before a call that has one of these. */
  confirmWhen?: Trigger[];
  /** `METHOD /path`, for search. */
  route?: string;
  /** The arguments that a body must have, where the body itself is optional. */
  bodyNeeds?: string[];
  /** For an argument that identifies something, the reads that give its values, likeliest first. */
  idsFrom?: Record<string, string[]>;
  /** The shape of its result in one line, for `describe_tool`. */
  reply?: string;
  /** A spreadsheet or CSV reply is read as rows, unless the caller says otherwise. */
  rows?: boolean;
}

/** How masking differs for one capability. */
export type MaskingExceptions = Pick<
  ToolListing,
  "allowBinary" | "allowMasks" | "reveal" | "issues"
>;

/** A handler's module. Each kind of capability knows the signature of its own handlers. */
export type HandlerModule = { default: (input: never, context: never) => unknown };

export interface Handled {
  handler: () => Promise<HandlerModule>;
  /** What the handler may call through `api`, by `METHOD /path`. */
  uses?: Record<string, Operation>;
  /** The operation that the handler wraps, and calls through `upstream`. */
  operation?: Operation;
  /** The arguments that the manifest adds to those of `operation`. */
  ownArguments?: string[];
  timeoutMs?: number;
}

export interface HandlerTool extends Handled {
  /** Those of any `operation`, and its own, whose defaults are applied. */
  input: () => ZodType;
  select?: string[];
}

export type Tool = Operation | HandlerTool;

/** The tools of one tag. Listing them and calling them load separately, each on first need. */
export interface ToolGroup {
  tag: string;
  names: string[];
  /** A JSON module, which `listingsIn` reads. */
  listings: () => Promise<{ default: unknown }>;
  load: () => Promise<{ tools: Record<string, Tool> }>;
}

/** An argument of a prompt, or a variable of a URI template. Both arrive as strings. */
export interface TextArgument {
  name: string;
  description?: string;
  required?: boolean;
  /** What the string is converted to before validation. `scalar` is a number or a boolean. */
  type?: "number" | "boolean" | "scalar";
  /** It is a list, given as `a,b` or as JSON, and `type` is that of its items. */
  list?: boolean;
  /** A closed set, offered as completions. */
  values?: string[];
  /** Gives completions from data, for `{ typed, settled }`. */
  complete?: Handled;
}

export type ResourceSource =
  | { text: string }
  /** Relative to the project, with `/`. */
  | { file: string }
  | { operation: Operation }
  | (Handled & { input: () => ZodType });

export interface Resource extends Access {
  name: string;
  title?: string;
  description?: string;
  /** A fixed URI, or an RFC 6570 template using `{name}`, `{+name}` and `{?a,b}`. */
  uri: string;
  mimeType?: string;
  arguments?: TextArgument[];
  /** Gives a template's instances. */
  list?: Handled;
  load: () => Promise<{ source: ResourceSource }>;
}

export interface PromptSource extends Partial<Handled> {
  /** Every argument, those of `operation` included. Its defaults are applied. */
  input: () => ZodType;
  /** Handlebars templates. They see the arguments and, as `data`, the reply of `operation`. */
  messages?: { role: "user" | "assistant"; template: string }[];
  /** The arguments that `operation` takes. */
  operationArguments?: string[];
  /** URIs of this server's resources. `{name}` stands for an argument. */
  embed?: string[];
}

export interface Prompt extends Access {
  name: string;
  title?: string;
  description?: string;
  arguments?: TextArgument[];
  load: () => Promise<{ source: PromptSource }>;
}

/** Everything that `mcp.yaml` and its source say about a server. */
export interface Catalog extends ValuesOf<typeof SERVER_KEYS> {
  name: string;
  version: string;
  instructions?: string;
  /** What the API is, which search mode tells the model. */
  about?: string;
  /** The unnamed API. */
  api?: ApiSettings;
  /** Further APIs, by the name in `Operation.api`. */
  apis?: Record<string, ApiSettings>;
  redact?: Redaction;
  /** What `MCP_TOOLS=auto` means when no tool is hidden. */
  toolMode: "list" | "search";
  /** Built-in tools that are listed beside the others, in either mode. */
  builtins?: string[];
  /** Present when `builtins` has a tool that runs code. */
  sandbox?: () => Promise<{ sandbox: Sandbox }>;
  /** Loads built-in sign-in. Present when an API has `perUser`. */
  signIn?: () => Promise<unknown>;
  /** Tools that stay listed in search mode. */
  pinned?: string[];
  groups: ToolGroup[];
  resources?: Resource[];
  prompts?: Prompt[];
  /** Project files that resources read. The build copies them beside the server. */
  files?: string[];
}

type Mask = z.infer<typeof MaskSetting>;
export type Detector = NonNullable<Mask["detect"]>;
export type MaskStyle = NonNullable<Mask["style"]>;

/** A field's name or a `/pattern/`, alone or with a detector and a style. */
export type RedactEntry = string | Mask;

export interface Redaction extends ValuesOf<typeof REDACT_KEYS> {
  /** What the spec's descriptions call some fields, such as `{ identificationNo: "身份证号" }`, or the reverse. */
  described?: Record<string, string>;
}
