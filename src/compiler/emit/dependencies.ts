import { OWN_PACKAGE } from "../../version.js";

/** The runtime is tested here with these very ranges, so emitted projects take them from our own. */
function rangesOf(names: string[]): Record<string, string> {
  const ours = { ...OWN_PACKAGE.dependencies, ...OWN_PACKAGE.devDependencies };
  return Object.fromEntries(
    Object.entries(ours)
      .filter(([name]) => names.includes(name))
      .sort(([a], [b]) => names.indexOf(a) - names.indexOf(b)),
  );
}

export const PROJECT_DEPENDENCIES: Record<
  "dependencies" | "devDependencies",
  Record<string, string>
> = {
  dependencies: rangesOf([
    "@modelcontextprotocol/server",
    "@opentelemetry/api",
    "@redis/client",
    "dotenv",
    "handlebars",
    "iconv-lite",
    "jose",
    "jq-wasm",
    "undici",
    "zod",
  ]),
  devDependencies: rangesOf([
    "@modelcontextprotocol/client",
    "@types/node",
    "esbuild",
    "tsx",
    "typescript",
    "vitest",
  ]),
};
