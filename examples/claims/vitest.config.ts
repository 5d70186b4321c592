import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Each file starts a server of its own, so they can share loaded modules.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
