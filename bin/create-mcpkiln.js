#!/usr/bin/env node
import { main } from "../dist/cli/main.js";
import { createProgram } from "../dist/cli/program.js";

await main(createProgram());
