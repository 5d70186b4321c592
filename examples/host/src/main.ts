import Anthropic from "@anthropic-ai/sdk";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { converse } from "./converse.js";

const MAX_TURNS = 10;

const model = process.env.ANTHROPIC_MODEL;
const [question, command, ...args] = process.argv.slice(2);
if (!model || !question || !command) {
  console.error('Set ANTHROPIC_MODEL, and run: npm start -- "<question>" <the server\'s command>');
  process.exit(2);
}

const mcp = new Client({ name: "host", version: "1.0.0" });
try {
  // The transport hands the server only a few safe variables, so the API key stays here.
  await mcp.connect(new StdioClientTransport({ command, args }));
  const anthropic = new Anthropic();
  console.log(await converse(question, { anthropic, mcp, model, maxTurns: MAX_TURNS }));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  await mcp.close();
}
