import * as z from "zod";
import {
  ENTRY_KEYS,
  OPERATION_KEYS,
  PagingSetting,
  PollSetting,
  REDACT_KEYS,
  SERVER_KEYS,
  Texts,
  TOOL_KEYS,
} from "../../base/manifest-keys.js";
import { BUILTINS } from "../../conventions/builtins.js";
import { ApiSection, knownCharset, StatedEnvelope } from "./api-section.js";
import { ArgumentOverride, ManifestFields } from "./fields.js";
import { CAPABILITY_NAME } from "./names.js";

export const MANIFEST_FILE = "mcp.yaml";
export const MANIFEST_VERSION = 1;
export const EDITOR_SCHEMA = "src/generated/mcp.schema.json";

/** It comes before a route, so it must not read as a method. */
export const API_NAME =
  /^(?!(?:get|post|put|patch|delete|head|options|trace|query)$)[a-z][a-z\d_]*$/;

const capability = {
  operation: z.string().optional().describe("METHOD /path, or an operationId."),
  title: z.string().optional(),
  description: z.string().optional(),
  args: z
    .record(z.string(), ArgumentOverride)
    .optional()
    .describe("Changes the operation's arguments."),
  only: Texts.optional().describe(
    "The optional arguments that are offered. Any other, now or later, is left out.",
  ),
  input: ManifestFields.optional().describe(
    "JSON Schema for each argument that no operation supplies.",
  ),
  select: Texts.min(1).optional().describe("Dotted paths to keep in the reply."),
  handler: z.boolean().optional().describe("Wraps the operation in a handler."),
  uses: Texts.optional().describe("Operations that the handler may call."),
  readOnly: z.boolean().optional(),
  tags: Texts.optional(),
  ...OPERATION_KEYS,
  charset: knownCharset(OPERATION_KEYS.charset),
  envelope: StatedEnvelope.optional(),
  poll: z
    .union([z.boolean(), PollSetting])
    .optional()
    .describe("Corrects how the job of a 202 is waited for. With false, it is not."),
  decode: z
    .union([z.literal(false), z.record(z.string(), z.enum(["base64"]))])
    .optional()
    .describe("Corrects which fields of the reply are decoded to plain text. With false, none is."),
  paging: z
    .union([z.literal(false), PagingSetting])
    .optional()
    .describe("Corrects the paging that was detected. With false, one reply is the whole list."),
  ...ENTRY_KEYS,
};

export const ToolEntry = z.strictObject({
  ...capability,
  mergeFrom: z
    .union([
      z.literal(false),
      z.string(),
      z.strictObject({
        operation: z.string(),
        args: z
          .record(z.string(), z.string())
          .optional()
          .describe("For each argument of the read, this tool's argument that holds its value."),
        ifMatch: z.boolean().optional().describe("False stops the ETag being sent as If-Match."),
      }),
    ])
    .optional()
    .describe("The read that an update is merged with. False sends just what is given."),
  rows: z.boolean().optional().describe("Whether a spreadsheet or CSV reply is read as rows."),
  output: ManifestFields.optional(),
  outputSchema: z.boolean().optional().describe("Advertises a lenient schema of the result."),
  pinned: z.boolean().optional().describe("Stays listed in search mode."),
  confirm: z.boolean().optional().describe("Asks the user before each call."),
  destructive: z.boolean().optional(),
  idempotent: z.boolean().optional(),
  ...TOOL_KEYS,
});
export type ToolEntry = z.infer<typeof ToolEntry>;

export const ResourceEntry = z.strictObject({
  ...capability,
  uri: z.string().optional(),
  mimeType: z.string().optional(),
  file: z.string().optional(),
  text: z.string().optional(),
});
export type ResourceEntry = z.infer<typeof ResourceEntry>;

export const PromptEntry = z.strictObject({
  ...capability,
  template: z.string().optional().describe("A Handlebars template."),
  messages: z
    .array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.string() }))
    .min(1)
    .optional(),
  embed: Texts.optional().describe("URIs of resources to include."),
});
export type PromptEntry = z.infer<typeof PromptEntry>;

const RedactRule = z
  .strictObject({ ...ToolEntry.shape, mimeType: ResourceEntry.shape.mimeType })
  .omit({ operation: true })
  .extend({
    match: z.union([z.string(), Texts.min(1)]).describe("A selector, or a list of them."),
  });

/** The keys that all three kinds share. */
export type CapabilityEntry = z.infer<z.ZodObject<typeof capability>>;

export const ManifestSettings = z.strictObject({
  version: z.literal(MANIFEST_VERSION).optional(),
  name: z.string().min(1),
  serverVersion: z.string().optional().describe("The version that the server reports to clients."),
  instructions: z.string().optional().describe("Told to the model when it connects."),
  builtins: z
    .array(z.enum(BUILTINS))
    .optional()
    .describe("Built-in tools to list beside the others, in either mode."),
  api: ApiSection.optional(),
  apis: z
    .record(
      z.string().regex(API_NAME, "a name of small letters, digits and _, and not an HTTP method"),
      ApiSection,
    )
    .optional()
    .describe("Named APIs. An entry names one before its route, as in `policy GET /policies`."),
  rules: z
    .array(RedactRule)
    .optional()
    .describe(
      "Settings for every entry that a selector matches. Later rules win, and an entry wins over all.",
    ),
  redact: z.strictObject(REDACT_KEYS).optional(),
  uses: Texts.optional().describe("Operations that tools, resources and prompts in code may call."),
  ...SERVER_KEYS,
  skip: Texts.optional().describe("Selectors of operations that are left out on purpose."),
});

export const ENTRY_SCHEMAS = { tools: ToolEntry, resources: ResourceEntry, prompts: PromptEntry };

export type Section = keyof typeof ENTRY_SCHEMAS;

/** A manifest with its short forms written out. */
export interface Manifest extends z.infer<typeof ManifestSettings> {
  tools: Record<string, ToolEntry>;
  resources: Record<string, ResourceEntry>;
  prompts: Record<string, PromptEntry>;
}

/** Where an API's settings stand in the manifest. */
export function apiPath(name: string | undefined): string[] {
  return name === undefined ? ["api"] : ["apis", name];
}

function section(entry: z.ZodType): z.ZodType {
  return z.record(z.string().regex(CAPABILITY_NAME), z.union([z.string(), entry])).nullish();
}

/** The JSON Schema that editors use to complete and check `mcp.yaml`. */
export function editorSchema(): object {
  const manifest = ManifestSettings.extend({
    tools: section(ENTRY_SCHEMAS.tools),
    resources: section(ENTRY_SCHEMAS.resources),
    prompts: section(ENTRY_SCHEMAS.prompts),
  }).meta({ title: "mcpkiln manifest" });
  return z.toJSONSchema(manifest, { target: "draft-7", reused: "ref" });
}
