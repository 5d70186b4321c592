import { type Command, Option } from "commander";
import { PRESET_NAMES } from "../../dialects/spring/presets.js";
import { setV8Flags } from "../v8-flags.js";

/** A command's file. It loads only when the command runs, so that no command pays for another. */
type Loader = () => Promise<{ run: (...args: never[]) => Promise<number> }>;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function envelopeOption(): Option {
  return new Option("--envelope <preset>", "the scaffold that wraps the service's replies").choices(
    PRESET_NAMES,
  );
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

export function runs(command: Command, load: Loader): Command {
  return command.action(async (...args: unknown[]) => {
    const { run } = await load();
    setV8Flags();
    process.exitCode = await run(...(args.slice(0, -1) as never[]));
  });
}
