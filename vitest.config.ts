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

const NOT_TESTS = ["test/suites/**", "test/golden/**", "**/fixtures/**", "**/node_modules/**"];
const COMPILER = ["test/compiler/**/*.test.ts", "test/spring/**/*.test.ts"];
const timeouts = { testTimeout: 2 * MINUTE, hookTimeout: 2 * MINUTE };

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
          exclude: [...NOT_TESTS, ...COMPILER],
          ...timeouts,
        },
      },
      // The compiler keeps no state, and loading it again for each file takes longer than its tests.
      {
        test: {
          name: "compiler",
          include: COMPILER,
          exclude: NOT_TESTS,
          isolate: false,
          ...timeouts,
        },
      },
      ...suites,
    ],
  },
});
