import type Generator from "yeoman-generator";
import { tell } from "../terminal.js";
import { isError, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { clip, oneLine } from "../../base/line.js";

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
type Check = (answer: string) => string | undefined | void;

const PAGE_SIZE = 14;
const WIDEST = 110;
/** Past this, scrolling is slower than typing. */
const LONG_LIST = 2 * PAGE_SIZE;

/** Asks through the generator's adapter, so that any Yeoman environment can supply the answers. */
export class Asker {
  readonly say = tell;
  readonly #generator: Pick<Generator, "env">;

  constructor(generator: Pick<Generator, "env">) {
    this.#generator = generator;
  }

  async text(
    name: string,
    message: string,
    { check, ...rest }: { default?: string; check?: Check } = {},
  ): Promise<string> {
    const validate = (answer: string): string | true => faultOf(check, answer.trim()) ?? true;
    const theme = { validationFailureMode: "clear" };
    return (
      await this.#ask<string>(name, { type: "input", message, validate, theme, ...rest })
    ).trim();
  }

  one<Value>(name: string, message: string, choices: Choice<Value>[]): Promise<Value> {
    const list = { ...listOf(message, choices), default: choices[0]?.value };
    if (choices.length <= LONG_LIST) return this.#ask(name, { type: "select", ...list });
    const source = (typed = ""): unknown[] => matching(list.choices, typed);
    const hinted = `${list.message} Type to filter.`;
    return this.#ask(name, { type: "search", ...list, message: hinted, source });
  }

  some<Value>(
    name: string,
    message: string,
    choices: Choice<Value>[],
    least = 0,
  ): Promise<Value[]> {
    const list = listOf(message, choices);
    const checked = choices.filter((each) => each.checked).map(({ value }) => value);
    if (choices.length > LONG_LIST) return this.#toggleBySearch(name, list, checked, least);
    return this.#ask(name, {
      type: "checkbox",
      ...list,
      required: least > 0,
      default: checked,
      // The usual echo of every chosen name would fill the screen.
      theme: { style: { renderSelectedChoices: summarise } },
    });
  }

  /** Whether a value that a flag gave needs no question. If it does, this says why. */
  accepts(check: Check, given: string): boolean {
    const fault = faultOf(check, given);
    if (fault !== undefined) this.say(fault);
    return fault === undefined;
  }

  async #ask<Answer>(name: string, question: object): Promise<Answer> {
    const answers = await this.#generator.env.adapter.prompt([{ name, ...question }] as never);
    return (answers as Record<string, unknown>)[name] as Answer;
  }

  /**
   * A checklist that filters as you type. Yeoman's checklist cannot, so this asks its search prompt
   * again after each change. A list as the answer, as a composing generator gives, is the whole choice.
   */
  async #toggleBySearch<Value>(
    name: string,
    { message, pageSize, choices }: List<Value>,
    initial: Value[],
    least: number,
  ): Promise<Value[]> {
    type Step = Value[] | { values: Value[]; isOn: boolean };
    const chosen = new Set(initial);
    for (;;) {
      const current = choices.map(({ value }) => value).filter((value) => chosen.has(value));
      const source = (typed = ""): Choice<Step>[] => {
        const found = matching(choices, typed).filter(({ disabled }) => !disabled);
        const values = found.map(({ value }) => value);
        const isOn = values.some((value) => !chosen.has(value));
        return [
          ...(typed === "" && chosen.size >= least ? [{ name: "Done", value: current }] : []),
          ...(found.length > 1
            ? [
                {
                  name: `${isOn ? "Tick" : "Untick"} these ${found.length}`,
                  value: { values, isOn },
                },
              ]
            : []),
          ...found.map(({ value, name: label, description }) => ({
            name: `[${chosen.has(value) ? "x" : " "}] ${label}`,
            description,
            value: { values: [value], isOn: !chosen.has(value) },
          })),
        ];
      };
      const status = `${message} ${summarise(current, choices)}. Type to filter.`;
      const question = { type: "search", message: status, pageSize, source, default: current };
      const step = await this.#ask<Step>(name, question);
      if (Array.isArray(step)) return step;
      for (const value of step.values) chosen[step.isOn ? "add" : "delete"](value);
    }
  }
}

function faultOf(check: Check | undefined, answer: string): string | undefined {
  try {
    return check?.(answer) ?? undefined;
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    return oneLine(`${error.message} ${error.diagnostics.find(isError)?.fix ?? ""}`);
  }
}

interface List<Value> {
  message: string;
  pageSize: number;
  loop: boolean;
  choices: Choice<Value>[];
}

function matching<Value>(choices: Choice<Value>[], typed: string): Choice<Value>[] {
  const words = typed.toLowerCase().split(/\s+/);
  return choices.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
}

/** Names come from specs, so they are cut to one clean line. */
function listOf<Value>(message: string, choices: Choice<Value>[]): List<Value> {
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
