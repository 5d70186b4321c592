import { readFileSync } from "node:fs";
import type { Plugin } from "esbuild";

const SHIMS_FILE = /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/;
const KNOWN_SHIMS = /export \{ \w+ as DefaultJsonSchemaValidator, process \}/;

const SCHEMA_FILES = /@modelcontextprotocol[\\/]core[\\/]dist[\\/](?:schemas|auth)-[\w-]+\.mjs$/;
/** A whole top-level statement: its later lines start with a tab or a closing bracket. */
const SCHEMA = /^const (\w+Schema) = ((?:.*\n(?=[\t})\]]))*.*);$(?!\n[\t})\]])/gm;

const GUARDS_FILE = /@modelcontextprotocol[\\/]server[\\/]dist[\\/]src-[\w-]+\.mjs$/;
const RESPONSE_GUARD = /^const isJSONRPC(Result|Error)Response = \(value\) => (?=\w+\.safeParse)/gm;

/**
 * Leaves out work that the SDK does and that cannot change what a server answers.
 * Where a later SDK is laid out differently nothing matches, and it merely runs more slowly.
 */
export const lightenSdk: Plugin = {
  name: "lighten-sdk",
  setup(bundler) {
    bundler.onLoad({ filter: SHIMS_FILE }, ({ path }) => {
      if (!KNOWN_SHIMS.test(readFileSync(path, "utf8"))) return undefined;
      return {
        contents: 'export * from "./src/runtime/node/build/sdk-shims.ts";',
        resolveDir: bundler.initialOptions.absWorkingDir,
      };
    });

    // Most of these schemas are never used, but esbuild drops only what is marked as pure.
    bundler.onLoad({ filter: SCHEMA_FILES }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        SCHEMA,
        "const $1 = /* @__PURE__ */ (() => $2)();",
      ),
    }));

    // Each request is first tried as both kinds of response, and a parse that fails is costly.
    bundler.onLoad({ filter: GUARDS_FILE }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        RESPONSE_GUARD,
        (start, field: string) => `${start}value?.${field.toLowerCase()} !== undefined && `,
      ),
    }));
  },
};
