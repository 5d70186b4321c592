// Patches that leave out work which the MCP SDK does and which cannot change what a server answers.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";

/** `ajv` is the path of the SDK's Ajv validator, relative to where the patched code will lie. */
type Patch = (source: string, ajv: string) => string;

const SDK = "@modelcontextprotocol/server";
const PATCHED_VERSION = "2.6.0";
const SDK_FILE = /@modelcontextprotocol[\\/](?:server|core)[\\/]dist[\\/].*\.mjs$/;

/** The SDK loads Ajv at every start. It cannot wait for a validator, so `import()` will not do. */
const deferAjv: Patch = (_, ajv) => `
import { createRequire } from "node:module";
export const { process } = globalThis;
export class DefaultJsonSchemaValidator {
  #validator;
  getValidator(schema) {
    this.#validator ??= new (createRequire(import.meta.url)("${ajv}").AjvJsonSchemaValidator)();
    return this.#validator.getValidator(schema);
  }
}`;

/** Most schemas are never used, but esbuild drops only what is marked as pure. */
const markSchemasPure: Patch = (source) =>
  source.replace(
    // A whole top-level statement: its later lines start with a tab or a closing bracket.
    /^const (\w+Schema) = ((?:.*\n(?=[\t})\]]))*.*);$(?!\n[\t})\]])/gm,
    "const $1 = /* @__PURE__ */ (() => $2)();",
  );

/** Each request is first tried as both kinds of response, and a parse that fails is costly. */
const shortenResponseGuards: Patch = (source) =>
  source.replace(
    /^const isJSONRPC(Result|Error)Response = \(value\) => /gm,
    (start, field: string) => `${start}value?.${field.toLowerCase()} !== undefined && `,
  );

/** By the SHA-256 of the file that each was checked against. */
const SDK_PATCHES: ReadonlyMap<string, Patch> = new Map([
  // shimsNode and src of the server package, then schemas and auth of the core package.
  ["2250f50462e5c9e550cc17d793e508f29f3427aa5ee76d18ddc1552645b0aa0f", deferAjv],
  ["6d7c967cd06291be42fef451e04196debb3bc0658820248c417428ae1cbc8f3e", shortenResponseGuards],
  ["1a9128c7d5621ed7d68bf957420b6cfe84a0ce5eeae7e27c3affcaf64bfd51b6", markSchemasPure],
  ["44d25773d1be6ae257a68b759dcbe53340f220b870cb1bb53ea68f90c7591f67", markSchemasPure],
]);

const hashOf = (source: string): string => createHash("sha256").update(source).digest("hex");

/** What a project's `package.json` tells its build. */
export interface ProjectPackage {
  dependencies?: Record<string, string>;
  mcpkiln?: { external?: string[] };
}

export function readPackage(root: string): ProjectPackage {
  // The decoder drops a byte order mark.
  const text = new TextDecoder().decode(readFileSync(join(root, "package.json")));
  return JSON.parse(text) as ProjectPackage;
}

/** A project asks for the patches by pinning the SDK. With a range it gets the SDK as it is. */
const isPinned = (root: string): boolean => /^\d/.test(readPackage(root).dependencies?.[SDK] ?? "");

/** The build fails if the SDK is pinned and a patch no longer applies. */
export function esbuildSdkPatches(root: string): Plugin {
  return {
    name: "mcpkiln-sdk-patches",
    setup(bundler) {
      if (!isPinned(root)) return;
      const unapplied = new Set(SDK_PATCHES.keys());
      bundler.onLoad({ filter: SDK_FILE }, ({ path }) => {
        const source = readFileSync(path, "utf8");
        const hash = hashOf(source);
        unapplied.delete(hash);
        return { contents: SDK_PATCHES.get(hash)?.(source, "./ajv.js") ?? source };
      });
      bundler.onEnd(({ errors }) => {
        if (errors.length > 0 || unapplied.size === 0) return undefined;
        const text = `The patches that shorten the server's start are for ${SDK} ${PATCHED_VERSION}, and the installed copy differs. Install that version. To build with another, unpatched, give it as a range such as "^${PATCHED_VERSION}" in package.json.`;
        return { errors: [{ text }] };
      });
    },
  };
}

/** A Vitest plugin, with which tests run the SDK as the build patches it. */
export const sdkPatches = {
  name: "mcpkiln-sdk-patches",
  // Vitest hands packages to Node untouched, unless they are listed here.
  config: (): object =>
    isPinned(".") ? { test: { server: { deps: { inline: [SDK_FILE] } } } } : {},
  load(id: string): string | undefined {
    if (!SDK_FILE.test(id)) return undefined;
    const source = readFileSync(id, "utf8");
    const patched = SDK_PATCHES.get(hashOf(source))?.(source, "./validators/ajv.mjs") ?? source;
    // The SDK's source maps name files that it does not ship, and Vite would warn of each.
    return patched.replace(/^\/\/# source.*/m, "");
  },
};
