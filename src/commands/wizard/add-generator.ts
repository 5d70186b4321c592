import { resolve } from "node:path";
import Generator, { type BaseOptions } from "yeoman-generator";
import { type Capability, KINDS } from "../add/entry.js";
import { addAndReport, type AddOptions } from "../add/add.js";
import { askCapability } from "./add-questions.js";
import { askerFor } from "./asker.js";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";

export interface AddGeneratorOptions extends AddOptions {
  /** The project, from the destination root. */
  dir?: string;
  /** What is known so far. The kind and the name may be the two arguments instead. */
  capability?: Partial<Capability>;
  /** Ask nothing. */
  yes?: boolean;
  verbose?: boolean;
}

/** Asks what the options leave open, then runs the same pipeline as `add --yes`. */
export class AddGenerator extends Generator<object, BaseOptions & AddGeneratorOptions> {
  /** It asks here, not in `prompting`, so that the project may be one that `app` has just made. */
  async writing(): Promise<void> {
    const { dir = ".", capability, yes, offline, headers, allowRemoteRefs, verbose } = this.options;
    const root = resolve(this.destinationRoot(), dir);
    const options = { offline, headers, allowRemoteRefs, verbose };
    const kind = capability?.kind ?? KINDS.find((each) => each === this.args[0]);
    const name = capability?.name ?? this.args[1];
    if (!yes) {
      const given = { ...capability, kind, name };
      await addAndReport(root, await askCapability(askerFor(this), root, given, options), options);
    } else if (kind && name) {
      await addAndReport(root, { ...capability, kind, name }, options);
    } else {
      throw new UsageError("With `yes`, the capability needs its kind and its name.");
    }
  }
}
