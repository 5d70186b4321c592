import { ownCommand } from "../create/next-steps.js";
import { isUrl, publicUrl } from "../../compiler/input/url.js";
import { shellQuote } from "../terminal.js";
import type { ApiOptions, CreateOptions } from "../create/options.js";

/** The command that makes the same project without questions. It never shows a secret. */
export function equivalentCommand(options: CreateOptions): string {
  const { headers = {}, packageManager } = options;
  const apis = [["", options] as const, ...Object.entries(options.apis ?? {})];
  const ofEachApi = (read: (api: ApiOptions) => string | string[] | undefined): string[] =>
    apis.flatMap(([name, api]) =>
      [read(api) ?? []].flat().map((value) => (name ? `${name}=${value}` : value)),
    );
  const valued = Object.entries({
    from: ofEachApi(({ from }) => (from !== undefined && isUrl(from) ? publicUrl(from) : from)),
    overlay: ofEachApi(({ overlays }) => overlays),
    name: options.name,
    group: ofEachApi(({ group }) => group),
    "base-url": ofEachApi(({ baseUrl }) => baseUrl),
    envelope: ofEachApi(({ envelope }) => envelope),
    "envelope-success": ofEachApi(({ envelopeSuccess }) => envelopeSuccess),
    include: options.include,
    exclude: options.exclude,
    resource: options.resource,
    prompt: options.prompt,
    prefix: options.prefix,
    template: options.template === "starter" ? undefined : options.template,
    ci: options.ci,
    connect: options.connect,
    header: Object.keys(headers).map((name) => `${name}: ***`),
    "package-manager": packageManager === "npm" ? undefined : packageManager,
  }).flatMap(([flag, values = []]) => [values].flat().flatMap((value) => [`--${flag}`, value]));
  const switches = Object.entries({
    "--allow-remote-refs": options.allowRemoteRefs,
    "--deploy": options.deploy,
    "--git": options.git,
    "--no-install": !options.install,
    "--yes": true,
  }).flatMap(([flag, isOn]) => (isOn ? [flag] : []));
  const dir = options.dir.startsWith("-") ? `./${options.dir}` : options.dir;
  const words = ["create", dir, ...valued, ...switches].map((word) => shellQuote(word));
  // Not `npm create`, which without the same registry could fetch a stranger's package.
  return [ownCommand(process.cwd()), ...words].join(" ");
}
