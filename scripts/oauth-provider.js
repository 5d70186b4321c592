import { fileURLToPath } from "node:url";

const GLOBALS = fileURLToPath(
  new URL("../src/runtime/features/sign-in/provider-globals.ts", import.meta.url),
);
const IMPORT = 'import { WorkerEntrypoint } from "cloudflare:workers";';

/** Lets the OAuth provider, which is written for workerd, run anywhere. For the build and for tests. */
export const portableOAuthProvider = {
  name: "portable-oauth-provider",
  transform(code, id) {
    if (!/workers-oauth-provider[\\/]dist[\\/]oauth-provider\.js/.test(id)) return undefined;
    if (!code.startsWith(IMPORT)) throw new Error(`${id} has changed. Review this plugin.`);
    const names = "Cloudflare, console, fetch, WorkerEntrypoint";
    return code.replace(IMPORT, () => `import { ${names} } from ${JSON.stringify(GLOBALS)};`);
  },
};
