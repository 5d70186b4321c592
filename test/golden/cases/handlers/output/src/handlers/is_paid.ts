import type { Handler } from "../generated/handlers/is_paid.js";
import { ToolError } from "../runtime/index.js";

/** Say whether a claim was paid. */
const handler: Handler = async (_input, _context) => {
  throw new ToolError("NOT_IMPLEMENTED", "src/handlers/is_paid.ts is not written yet.");
};

export default handler;
