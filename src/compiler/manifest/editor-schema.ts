import * as z from "zod";
import { ENTRY_SCHEMAS, Settings } from "./manifest.js";
import { CAPABILITY_NAME } from "./names.js";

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
