#!/usr/bin/env node
import { main } from "../dist/cli/main.js";
import { mcpkilnProgram } from "../dist/cli/program.js";

await main(mcpkilnProgram());
