import type { Handler } from "../generated/handlers/get_claim.js";

/** Get one claim */
const handler: Handler = async (input, { upstream }) => {
  return upstream(input);
};

export default handler;
