import { resolve } from "node:path";
import Generator, { type BaseOptions } from "yeoman-generator";
import { nextSteps } from "../create/next-steps.js";
import { createAndInstall, type Created } from "../create/create.js";
import { launchingPackageManager } from "../project/package-manager.js";
import { askerFor } from "./asker.js";
import { equivalentCommand } from "./command-line.js";
import { askCreate, DEFAULT_DIR } from "./create-questions.js";
import type { CreateOptions } from "../create/options.js";

/** The flags of `create`, in camel case. */
export interface AppGeneratorOptions extends Partial<CreateOptions> {
  /** Ask nothing. */
  yes?: boolean;
}

/** Asks what the options leave open, then runs the same pipeline as `create --yes`. */
export class AppGenerator extends Generator<object, BaseOptions & AppGeneratorOptions> {
  #settled: CreateOptions;
  /** The project, for a composing generator to read from its `writing` step on. */
  created?: Created;

  constructor(args: string[], options: BaseOptions & AppGeneratorOptions) {
    super(args, options);
    const { dir = args[0] ?? "", packageManager, install, skipInstall } = this.options;
    this.#settled = {
      ...this.options,
      dir,
      cwd: resolve(this.destinationRoot(), options.cwd ?? "."),
      packageManager: packageManager ?? launchingPackageManager(),
      install: install !== false && !skipInstall,
    };
  }

  async prompting(): Promise<void> {
    if (this.options.yes) this.#settled.dir ||= DEFAULT_DIR;
    else this.#settled = await askCreate(askerFor(this), this.#settled);
  }

  /** Before any generator's `writing`, since the folder must still be empty. */
  async configuring(): Promise<void> {
    this.created = await createAndInstall(this.#settled);
  }

  end(): void {
    if (!this.created) return;
    process.stdout.write(`\n${nextSteps(this.created, this.#settled)}`);
    if (this.options.yes) return;
    process.stdout.write(`\nThe same, without questions:\n  ${equivalentCommand(this.#settled)}\n`);
  }
}
