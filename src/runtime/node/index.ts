// All that a server needs to start and list its tools. It is built as one file, because Node takes
// longer to find a small file than to run it.
import "../schema/builders.js";

export { serve } from "./serve.js";
