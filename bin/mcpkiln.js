#!/usr/bin/env node
import { main, mcpkilnProgram } from "../dist/commands/program.js";

await main(mcpkilnProgram());
