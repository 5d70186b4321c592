import { catalog } from "./generated/catalog.js";
import { defineServer } from "./runtime/index.js";

export default defineServer({
  catalog,
  // beforeRequest, afterReply and onFailure.
  hooks: {},
  // Tools written in code with defineTool.
  tools: [],
});
