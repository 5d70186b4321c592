import type Generator from "yeoman-generator";
import { tell } from "../terminal.js";
import { isError, KilnError } from "../../diagnostics/diagnostic.js";
import { clip, oneLine } from "../../text/line.js";

export interface Choice<Value> {
  value: Value;
  name: string;
  /** Shown under the list while the choice is highlighted. */
  description?: string;
  checked?: boolean;
  /** Why it cannot be chosen. */
  disabled?: string;
}

/** Says what is wrong with an answer, by returning it or by throwing a `KilnError`. */
export type Check<Answer> = (answer: Answer) => string | undefined | void;

export interface Asker {
  text(name: string, message: string, options?: TextOptions): Promise<string>;
  one<Value>(name: string, message: string, choices: Choice<Value>[]): Promise<Value>;
  some<Value>(name: string, message: string, choices: Choice<Value>[], least?: 1): Promise<Value[]>;
  say(text: string): void;
}

interface TextOptions {
  default?: string;
  check?: Check<string>;
}

const PAGE_SIZE = 14;
const WIDEST = 110;

/** Asks through the generator's adapter, so that any Yeoman environment can supply the answers. */
export function askerFor(generator: Pick<Generator, "env">): Asker {
  const ask = async <Answer>(name: string, question: object): Promise<Answer> => {
    const answers = await generator.env.adapter.prompt([{ name, ...question }] as never);
    return (answers as Record<string, unknown>)[name] as Answer;
  };
  return {
    async text(name, message, { check, ...rest } = {}) {
      const validate = (answer: string): string | true => faultOf(check, answer.trim()) ?? true;
      const theme = { validationFailureMode: "clear" };
      return (await ask<string>(name, { type: "input", message, validate, theme, ...rest })).trim();
    },
    one: (name, message, choices) =>
      ask(name, { type: "select", ...listOf(message, choices), default: choices[0]?.value }),
    some: (name, message, choices, least) =>
      ask(name, {
        type: "checkbox",
        ...listOf(message, choices),
        required: least === 1,
        default: choices.filter(({ checked }) => checked).map(({ value }) => value),
        // The usual echo of every chosen name would fill the screen.
        theme: { style: { renderSelectedChoices: summarise } },
      }),
    say: tell,
  };
}

export function faultOf<Answer>(
  check: Check<Answer> | undefined,
  answer: Answer,
): string | undefined {
  try {
    return check?.(answer) ?? undefined;
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    return oneLine(`${error.message} ${error.diagnostics.find(isError)?.fix ?? ""}`);
  }
}

/** Names come from specs, so they are cut to one clean line. */
function listOf<Value>(message: string, choices: Choice<Value>[]): object {
  return {
    message: oneLine(message),
    pageSize: PAGE_SIZE,
    loop: false,
    choices: choices.map(({ name, description, disabled, ...rest }) => ({
      ...rest,
      name: clip(oneLine(name), WIDEST),
      description: description && clip(oneLine(description), 2 * WIDEST),
      disabled: disabled && `(${oneLine(disabled)})`,
    })),
  };
}

function summarise(chosen: unknown[], all: unknown[]): string {
  return `${chosen.length} of ${all.length}`;
}
