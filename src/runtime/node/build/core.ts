// The build has every module import this one. What it reaches then shares one chunk, where it
// would be spread over thirty, and Node takes longer to find a small file than to run it.

// Starting and listing.
import "../serve.js";
// Calling an operation, short of the HTTP client.
import "../../mcp/tools.js";
import "../../schema/index.js";
import "../../upstream/upstream.js";
