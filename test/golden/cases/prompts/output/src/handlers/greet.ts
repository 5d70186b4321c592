import type { Handler } from "../generated/handlers/greet.js";
import { ToolError } from "../runtime/index.js";

/** Greet a member. */
const handler: Handler = async (_input, _context) => {
  throw new ToolError("NOT_IMPLEMENTED", "src/handlers/greet.ts is not written yet.");
};

export default handler;
