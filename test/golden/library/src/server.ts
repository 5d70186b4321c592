import { catalog } from "./generated/catalog.js";
import { defineServer } from "./runtime/index.js";

export default defineServer({
  catalog,
  // beforeRequest, afterReply and onFailure.
  hooks: {},
  // What is written in code, with defineTool, defineResource and definePrompt.
  tools: [],
  resources: [],
  prompts: [],
});
