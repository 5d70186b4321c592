import { join, resolve } from "node:path";
import Generator, { type BaseOptions } from "yeoman-generator";
import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { isUrl, publicUrl } from "../../compiler/input/url.js";
import { createAndInstall } from "../create/create.js";
import { nextSteps, ownCommand } from "../create/next-steps.js";
import type { Created, CreateOptions, ApiOptions } from "../create/options.js";
import { shellQuote } from "../terminal.js";
import { Asker } from "./asker.js";
import { askCreate, DEFAULT_DIR, type WizardChoices } from "./create-questions.js";

/** The flags of `create`, in camel case. */
export interface AppGeneratorOptions extends Partial<CreateOptions> {
  /** Ask nothing. */
  yes?: boolean;
}

/** Asks what the options leave open, then runs the same pipeline as `create --yes`. */
export class AppGenerator extends Generator<object, BaseOptions & AppGeneratorOptions> {
  #settled: WizardChoices;
  /** The project, for a composing generator to read from its `writing` step on. */
  created?: Created;

  constructor(args: string[], options: BaseOptions & AppGeneratorOptions) {
    super(args, options);
    const { dir = args[0] ?? "", install, skipInstall } = this.options;
    this.#settled = {
      ...this.options,
      dir,
      cwd: resolve(this.destinationRoot(), options.cwd ?? "."),
      install: install !== false && !skipInstall,
    };
  }

  async prompting(): Promise<void> {
    if (this.options.yes) this.#settled.dir ||= DEFAULT_DIR;
    else this.#settled = await askCreate(new Asker(this), this.#settled);
  }

  /** Before any generator's `writing`, since the folder must still be empty. */
  async configuring(): Promise<void> {
    this.created = await createAndInstall(this.#settled);
  }

  async end(): Promise<void> {
    if (!this.created) return;
    if (this.#settled.verify) await verifyOnceReady(new Asker(this), this.created.root);
    process.stdout.write(`\n${nextSteps(this.created, this.#settled)}`);
    if (this.options.yes) return;
    const same = equivalentCommand({
      ...this.#settled,
      packageManager: this.created.packageManager,
    });
    process.stdout.write(`\nThe same, without questions:\n  ${same}\n`);
  }
}

/** The project is complete by now, so a fault is only reported. */
async function verifyOnceReady(ask: Asker, root: string): Promise<void> {
  ask.say(`The API's address and credentials go in ${join(root, ".env")}: see .env.example.`);
  await ask.text("verify", "Press Enter when they are there, or if none are needed.");
  try {
    await (await import("../verify/command.js")).run(root);
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    ask.say(`warning: The server was not verified.\n${formatDiagnostics(error.diagnostics)}`);
  }
}

/** The command that makes the same project without questions. It never shows a secret. */
function equivalentCommand(options: CreateOptions): string {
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
