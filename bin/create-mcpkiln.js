#!/usr/bin/env node
import { createProgram, main } from "../dist/commands/program.js";

await main(createProgram());
