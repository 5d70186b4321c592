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
/** These replace modules or change the state of their process, so each file needs its own. */
const ISOLATED = [
  "test/{base,runtime}/**/*.test.ts",
  "test/commands/**/{skipping,surroundings}.test.ts",
];
const timeouts = { testTimeout: 2 * MINUTE, hookTimeout: 2 * MINUTE };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        plugins: [portableOAuthProvider],
        test: {
          name: "isolated",
          server: { deps: { inline: ["@cloudflare/workers-oauth-provider"] } },
          include: ISOLATED,
          exclude: NOT_TESTS,
          ...timeouts,
        },
      },
      // The others share a process, since loading mcpkiln again takes longer than most files' tests.
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [...NOT_TESTS, ...ISOLATED],
          isolate: false,
          ...timeouts,
        },
      },
      ...suites,
    ],
  },
});
