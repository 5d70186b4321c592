import * as z from "zod";
import { BUILTINS } from "../../conventions/builtins.js";
import { ApiSection, Charset, Envelope, Timeout } from "./api-section.js";
import { ArgumentOverride, Fields } from "./fields.js";
import { CAPABILITY_NAME } from "./names.js";
import { RedactRules, Reveal } from "./redact.js";
import { Paging, Decode, Poll, Stream } from "./replies.js";

export const MANIFEST_FILE = "mcp.yaml";
export const MANIFEST_VERSION = 1;
export const EDITOR_SCHEMA = "src/generated/mcp.schema.json";

/** It comes before a route, so it must not read as a method. */
export const API_NAME =
  /^(?!(?:get|post|put|patch|delete|head|options|trace|query)$)[a-z][a-z\d_]*$/;

const texts = z.array(z.string());

const capability = {
  operation: z.string().optional().describe("METHOD /path, or an operationId."),
  title: z.string().optional(),
  description: z.string().optional(),
  args: z
    .record(z.string(), ArgumentOverride)
    .optional()
    .describe("Changes the operation's arguments."),
  only: texts
    .optional()
    .describe("The optional arguments that are offered. Any other, now or later, is left out."),
  input: Fields.optional().describe("JSON Schema for each argument that no operation supplies."),
  select: texts.min(1).optional().describe("Dotted paths to keep in the reply."),
  handler: z.boolean().optional().describe("Wraps the operation in a handler."),
  uses: texts.optional().describe("Operations that the handler may call."),
  readOnly: z.boolean().optional(),
  scopes: texts.optional(),
  tags: texts.optional(),
  timeoutMs: Timeout.optional(),
  envelope: Envelope.optional(),
  charset: Charset.optional().describe("Takes the place of api.charset for this entry."),
  stream: Stream.optional(),
  poll: Poll.optional(),
  decode: Decode.optional(),
  paging: Paging.optional(),
  allowBinary: z
    .boolean()
    .optional()
    .describe("Takes the place of redact.allowBinary for this entry."),
  reveal: Reveal.optional().describe("Fields whose built-in mask is lifted for this entry."),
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
  output: Fields.optional(),
  outputSchema: z.boolean().optional().describe("Advertises a lenient schema of the result."),
  pinned: z.boolean().optional().describe("Stays listed in search mode."),
  confirm: z.boolean().optional().describe("Asks the user before each call."),
  allowMasks: z.boolean().optional().describe("Lets a write hold what looks like a mask."),
  destructive: z.boolean().optional(),
  idempotent: z.boolean().optional(),
  keywords: texts.optional().describe("Further words that find this tool in search mode."),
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
  embed: texts.optional().describe("URIs of resources to include."),
});
export type PromptEntry = z.infer<typeof PromptEntry>;

export const Rule = z
  .strictObject({ ...ToolEntry.shape, mimeType: ResourceEntry.shape.mimeType })
  .omit({ operation: true })
  .extend({
    match: z.union([z.string(), texts.min(1)]).describe("A selector, or a list of them."),
  });

/** The keys that all three kinds share. */
export type CapabilityEntry = z.infer<z.ZodObject<typeof capability>>;

export const Settings = z.strictObject({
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
    .array(Rule)
    .optional()
    .describe(
      "Settings for every entry that a selector matches. Later rules win, and an entry wins over all.",
    ),
  redact: z
    .strictObject({
      logs: RedactRules.optional(),
      everywhere: RedactRules.optional(),
      reveal: Reveal.optional().describe("Fields whose built-in mask is lifted, except in logs."),
      allowBinary: z.boolean().optional(),
    })
    .optional(),
  uses: texts.optional().describe("Operations that tools, resources and prompts in code may call."),
  synonyms: z
    .array(texts.min(2))
    .optional()
    .describe("Sets of words that search takes for the same, such as [guild, server]."),
  skip: texts.optional().describe("Selectors of operations that are left out on purpose."),
});

export const ENTRY_SCHEMAS = { tools: ToolEntry, resources: ResourceEntry, prompts: PromptEntry };

export type Section = keyof typeof ENTRY_SCHEMAS;

/** A manifest with its short forms written out. */
export interface Manifest extends z.infer<typeof Settings> {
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
  const manifest = Settings.extend({
    tools: section(ENTRY_SCHEMAS.tools),
    resources: section(ENTRY_SCHEMAS.resources),
    prompts: section(ENTRY_SCHEMAS.prompts),
  }).meta({ title: "mcpkiln manifest" });
  return z.toJSONSchema(manifest, { target: "draft-7", reused: "ref" });
}
