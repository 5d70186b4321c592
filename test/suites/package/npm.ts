import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Ran, run, type RunOptions, succeed } from "../../support/project.js";

export type Npm = (args: string[], options?: RunOptions) => Promise<Ran>;

/** npm as a user's shell would start it, but with its global prefix and its npx folder in `home`. */
export async function isolatedNpm(home: string): Promise<Npm> {
  const cli = process.env.npm_execpath;
  if (!cli) throw new Error("Run this suite with `npm run test:package`.");
  const { stdout } = await succeed(run(process.execPath, [cli, "config", "get", "cache"]));
  // Downloads are shared with the user's cache, which keeps the suite quick.
  const downloads = join(stdout.trim(), "_cacache");
  for (const folder of [downloads, join(home, "cache"), join(home, "global", "lib")])
    mkdirSync(folder, { recursive: true });
  symlinkSync(downloads, join(home, "cache", "_cacache"), "junction");

  const fromScript = Object.keys(process.env).filter((name) =>
    /^npm_(?!config_(registry|userconfig|proxy|https_proxy|noproxy|cafile))/.test(name),
  );
  const settings = {
    ...Object.fromEntries(fromScript.map((name) => [name, undefined])),
    npm_config_cache: join(home, "cache"),
    npm_config_prefix: join(home, "global"),
    npm_config_engine_strict: "true",
    npm_config_prefer_offline: "true",
    // An audit would send this package's name to the public registry.
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
  };
  return (args, { cwd = home, env } = {}) =>
    run(process.execPath, [cli, ...args], { cwd, env: { ...settings, ...env } });
}
