import { ToolError } from "../../base/errors.js";
import { longestQuickText, PATTERN_TIME_MS } from "../../wire/schema/pattern-cost.js";

/** Runs `work`, and stops it if it has not returned after `ms`. */
export type TimeLimit = (ms: number, work: () => void) => void;

let limit: TimeLimit = (_ms, work) => work();
/** The time that patterns have taken since the event loop last ran. */
let spentMs: number | undefined;

/** Schemas are built with no platform in reach, so a platform that can stop a match says so here. */
export function limitPatternsWith(timeLimit: TimeLimit): void {
  limit = timeLimit;
}

class TimedPattern extends RegExp {
  readonly #longestQuick = longestQuickText(this);

  override test(text: string): boolean {
    if (spentMs === undefined) queueMicrotask(() => (spentMs = undefined));
    const before = (spentMs ??= 0);
    let isMatch: boolean | undefined;
    const match = (): void => {
      const startedAt = performance.now();
      isMatch = super.test(text);
      spentMs = before + performance.now() - startedAt;
    };
    if (before >= PATTERN_TIME_MS) throw this.#tooSlow(text);
    if (text.length <= this.#longestQuick) match();
    else limit(PATTERN_TIME_MS, match);
    if (isMatch === undefined) throw this.#tooSlow(text);
    return isMatch;
  }

  #tooSlow({ length }: string): ToolError {
    return new ToolError(
      "TOO_LARGE",
      `Checking the arguments took too long, and was stopped at a text of ${length} characters that must match ${this.source.slice(0, 200)}`,
      { hint: "Nothing was done. Send shorter or fewer texts, and check that each matches." },
    );
  }
}

/** A pattern that may backtrack. A text that it is slow on fails its own call, and holds up no other. */
export function timed(pattern: RegExp): RegExp {
  return new TimedPattern(pattern);
}
