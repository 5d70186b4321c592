import { format } from "oxfmt";

/** Large enough that few calls are in flight, since each holds a thread and its memory. */
const BATCH_CHARACTERS = 64_000;

/** Text from a spec never starts a line of code, so only we write this one. */
const BOUNDARY = "\n// mcpkiln: next module\n";

type Module = readonly [path: string, text: string];

/**
 * Formats modules on the formatter's own threads while the caller goes on emitting. They go in
 * batches: no call can be seen to end until the caller yields, and a thousand at once cost 250 MB.
 */
export class Formatter {
  readonly #started: Promise<Module[]>[] = [];
  #batch: Module[] = [];
  #characters = 0;

  /** The first call loads the native part. Only later ones start work without yielding. */
  static async load(): Promise<void> {
    await format("empty.ts", "");
  }

  add(path: string, text: string): void {
    this.#batch.push([path, text]);
    this.#characters += text.length;
    if (this.#characters >= BATCH_CHARACTERS) this.#start();
  }

  async finish(): Promise<Module[]> {
    this.#start();
    return (await Promise.all(this.#started)).flat();
  }

  #start(): void {
    if (this.#batch.length > 0) this.#started.push(formatTogether(this.#batch));
    this.#batch = [];
    this.#characters = 0;
  }
}

async function formatTogether(modules: Module[]): Promise<Module[]> {
  const joined = modules.map(([, text]) => text).join(`\n${BOUNDARY}`);
  const { code, errors } = await format("batch.ts", joined);
  const parts = code.split(BOUNDARY);
  if (errors.length === 0 && parts.length === modules.length)
    return modules.map(([path], index) => [path, `${parts[index]?.trim()}\n`]);

  const formatted: Module[] = [];
  for (const module of modules) formatted.push(await formatAlone(module));
  return formatted;
}

async function formatAlone([path, text]: Module): Promise<Module> {
  const { code, errors } = await format(path, text);
  // The formatter doubles as a syntax check: this is a fault of ours, never of the input.
  if (errors[0]) throw new Error(`The code made for ${path} is not valid: ${errors[0].message}`);
  return [path, code];
}
