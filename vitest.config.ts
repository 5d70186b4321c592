import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { portableOAuthProvider } from "./scripts/oauth-provider.js";

const MINUTE = 60_000;

// `generate` keeps a record of each project there, and tests make hundreds.
process.env.XDG_CACHE_HOME = fileURLToPath(new URL(".cache/tests", import.meta.url));

// Each folder of test/suites needs more than Node and the checkout, so it runs by its own script.
const suites = readdirSync(new URL("test/suites", import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    test: {
      name,
      include: [`test/suites/${name}/*.test.ts`],
      testTimeout: 10 * MINUTE,
      hookTimeout: 10 * MINUTE,
    },
  }));

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        plugins: [portableOAuthProvider],
        test: {
          name: "unit",
          server: { deps: { inline: ["@cloudflare/workers-oauth-provider"] } },
          include: ["test/**/*.test.ts"],
          exclude: ["test/suites/**", "test/golden/**", "**/fixtures/**", "**/node_modules/**"],
          testTimeout: 2 * MINUTE,
          hookTimeout: 2 * MINUTE,
        },
      },
      ...suites,
    ],
  },
});
