import type { Handler } from "../generated/handlers/tariff.js";
import { ToolError } from "../runtime/index.js";

/** The tariff of a year. */
const handler: Handler = async (_input, _context) => {
  throw new ToolError("NOT_IMPLEMENTED", "src/handlers/tariff.ts is not written yet.");
};

export default handler;
