import { defineConfig } from "vitest/config";
import { sdkPatches } from "./vendor/mcpkiln-runtime/tooling.js";

export default defineConfig({
  // Tests run the MCP SDK as the build patches it.
  plugins: [sdkPatches],
  test: {
    include: ["test/**/*.test.ts"],
    // Each file starts a server of its own, so they can share loaded modules.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
