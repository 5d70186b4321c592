import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { apiVariables, optionalVariables } from "../../compiler/emit/variables.js";
import { filesIn } from "./form.js";
import type { Project } from "./project.js";

const SECRET_NAME = /_(?:KEY|TOKEN|SECRET|PASSWORD)$/;
/** A shorter value may be an ordinary word, which a library would hold too. */
const MIN_SECRET_LENGTH = 12;
const PRIVATE_KEY = /PRIVATE KEY-----(?:\s|\\[rn]|[\w-]+: [^\n\\]*)*[A-Za-z\d+/]{40}/;
const KEY_FILE = /^\.env(?!\.example$)(?:\.|$)|\.(?:p12|pfx|jks)$/i;

/** Only the bundle is staged, but code and resources can still hold a credential. */
export function refuseSecrets({ server, env }: Project, stage: string, files: string[]): void {
  const known = [...apiVariables(server), ...optionalVariables(server)];
  const secrets = Object.entries(env).filter(
    ([name, value]) =>
      value.length >= MIN_SECRET_LENGTH &&
      (known.find((each) => each.name === name)?.secret ?? SECRET_NAME.test(name)),
  );
  const keyFile = files.find((file) => KEY_FILE.test(basename(file)));
  if (keyFile) refuse(`${keyFile}, which a resource reads`);
  for (const file of filesIn(stage)) {
    // The bundler breaks long strings with a backslash.
    const text = readFileSync(join(stage, file), "utf8").replaceAll("\\\n", "");
    const [name] = secrets.find(([, value]) => text.includes(value)) ?? [];
    if (name) refuse(`the value that .env gives ${name}, in ${file}`);
    if (PRIVATE_KEY.test(text)) refuse(`a private key, in ${file}`);
  }
}

function refuse(what: string): never {
  return fail({
    code: "secret-in-package",
    message: `The package would hold ${what}. Nothing was written.`,
    fix: "Take it out of the code, the manifest and the resources, and read it from a variable.",
  });
}
