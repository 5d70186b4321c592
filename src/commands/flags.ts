import { type Command, Option } from "commander";
import { fail, KilnError, UsageError } from "../compiler/diagnostics/diagnostic.js";
import { printJson } from "./terminal.js";
import { setV8Flags } from "./v8-flags.js";

/** A command's file. It loads only when the command runs, so that no command pays for another. */
type Loader = () => Promise<{ run: (...args: never[]) => Promise<number> }>;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Commander lets a flag's second value replace its first without a word. */
export function refuseRepeats(command: Command): Command {
  for (const option of command.options.filter(({ required }) => required)) {
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      const isList = Array.isArray(command.getOptionValue(option.attributeName()));
      if (!isList && (first ??= value) !== value)
        throw new UsageError(`${option.long} is given twice.`, "It takes one value. Keep one.");
    });
  }
  return command;
}

export function oneOf(flag: string, description: string, choices: readonly string[]): Option {
  return new Option(flag, description).choices(choices);
}

export function withSourceOptions(command: Command): Command {
  return command
    .option(
      "--header <header>",
      '"Name: value" to fetch the source with; never stored; repeats',
      repeated,
    )
    .option("--allow-remote-refs", "follow a $ref to another origin")
    .option("--verbose", "list every warning");
}

/**
 * `run` gets the arguments and then the flags, in which `--header` has become `headers`. With
 * `failure`, a run under `--json` that throws prints that object with its diagnostics.
 */
export function runs(command: Command, load: Loader, failure?: object): Command {
  return command.action(async () => {
    const { header, ...flags } = command.opts<{ header?: string[]; json?: boolean }>();
    const { run } = await load();
    setV8Flags();
    try {
      const headers = header && parseHeaders(header);
      process.exitCode = await run(
        ...([...command.processedArgs, { ...flags, headers }] as never[]),
      );
    } catch (error) {
      if (failure && flags.json && error instanceof KilnError)
        printJson({ ...failure, diagnostics: error.diagnostics });
      throw error;
    }
  });
}

const HEADER = /^\s*([\w!#$%&'*+.^`|~-]+)\s*[:=][ \t]*([\t\x20-\x7e\x80-\xff]*?)\s*$/;

/** Reads `--header "Name: value"` flags. A fault never echoes the flag, which may hold a secret. */
export function parseHeaders(flags: readonly string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [index, flag] of flags.entries()) {
    const [, given, value] = HEADER.exec(flag) ?? [];
    if (given === undefined || value === undefined) {
      fail({
        code: "invalid-header",
        message: `--header number ${index + 1} is not a valid HTTP header.`,
        fix: 'Write it in quotes, in ASCII and on one line: --header "Authorization: Bearer <token>"',
      });
    }
    const name = given.toLowerCase();
    const earlier = headers.get(name);
    const separator = name === "cookie" ? "; " : ", ";
    headers.set(name, earlier === undefined ? value : earlier + separator + value);
  }
  return Object.fromEntries(headers);
}
