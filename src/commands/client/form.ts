import { createInterface } from "node:readline";
import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/client";
import { withoutControlCharacters, tell } from "../terminal.js";
import { oneLine } from "../../base/line.js";

type Field = ElicitRequestFormParams["requestedSchema"]["properties"][string];
type Value = NonNullable<ElicitResult["content"]>[string];

/** Puts a server's question to the user in the terminal. Ctrl-C and Ctrl-D cancel it. */
export async function askInTerminal(form: ElicitRequestFormParams): Promise<ElicitResult> {
  tell(withoutControlCharacters(form.message, process.stderr));
  const { properties, required = [] } = form.requestedSchema;
  const fields = Object.entries(properties);
  // A form that is no more than a yes or a no is a confirmation, which a no declines.
  const isConfirmation = fields.length <= 1 && fields.every(([, { type }]) => type === "boolean");
  if (isConfirmation) {
    const answer = await askField("Go ahead?", { type: "boolean" }, true);
    if (answer !== true) return { action: answer === null ? "cancel" : "decline" };
    return { action: "accept", content: Object.fromEntries(fields.map(([name]) => [name, true])) };
  }
  const content = new Map<string, Value>();
  for (const [name, field] of fields) {
    const answer = await askField(field.title ?? name, field, required.includes(name));
    if (answer === null) return { action: "cancel" };
    if (answer !== undefined) content.set(name, answer);
  }
  return { action: "accept", content: Object.fromEntries(content) };
}

/** Null when the user leaves, and undefined for an optional field left blank. */
async function askField(
  label: string,
  field: Field,
  isRequired: boolean,
): Promise<Value | null | undefined> {
  const hint = field.type === "boolean" ? "y/N" : (choicesOf(field)?.join(", ") ?? field.type);
  for (;;) {
    const line = await readLine(`${oneLine(`${label} [${hint}]`)} `);
    if (line === null) return null;
    if (line === "" && !isRequired) return undefined;
    const value = valueOf(line, field);
    if (value !== undefined) return value;
  }
}

function valueOf(line: string, field: Field): Value | undefined {
  if (field.type === "boolean")
    return /^(y|yes)$/i.test(line) || (/^(no?)?$/i.test(line) ? false : undefined);
  if (line === "") return undefined;
  if (field.type === "array") return line.split(",").map((item) => item.trim());
  if (field.type === "string") return (choicesOf(field) ?? [line]).find((each) => each === line);
  const isValid = field.type === "integer" ? Number.isSafeInteger : Number.isFinite;
  return isValid(Number(line)) ? Number(line) : undefined;
}

function choicesOf(field: Field): string[] | undefined {
  if ("enum" in field) return field.enum;
  return "oneOf" in field ? field.oneOf.map((choice) => choice.const) : undefined;
}

function readLine(question: string): Promise<string | null> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.once("close", () => resolve(null));
    terminal.question(question, (line) => {
      resolve(line.trim());
      terminal.close();
    });
  });
}
