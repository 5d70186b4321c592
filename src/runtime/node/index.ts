// All that a server needs to start, list its tools and make a plain call, short of the HTTP client.
// It is built as one file, because Node takes longer to find a small file than to run it.
import "../mcp/tools.js";
import "../schema/index.js";
import "../upstream/upstream.js";

export { serve } from "./serve.js";
