import { type FormName, packProject } from "../commands/pack/pack.js";
import { tell } from "../commands/terminal.js";

export async function run(form: FormName, flags: { dir?: string; out?: string }): Promise<number> {
  const { files, notes } = await packProject(flags.dir ?? ".", form, flags.out);
  for (const file of files) process.stdout.write(`${file}\n`);
  for (const note of notes) tell(note);
  return 0;
}
