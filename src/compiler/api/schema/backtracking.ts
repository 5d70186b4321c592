import { cached } from "../../../base/lazy.js";

/** The characters on which two classes are compared. Those that a pattern spells out join them. */
const PROBES = `${String.fromCharCode(...Array.from({ length: 128 }, (_, code) => code))}\u00a0é中`;

const TOKEN =
  /\[(?:\\[^]|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\k<[^>]*>|\\[^]|\((?:\?(?:<?[=!]|:|<[^>]*>))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/gu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
const LOOKAROUND = /^\(\?<?[=!]/;
const ASSERTION = /^(?:[$^]|\\[bBk1-9])/;

/** A count that allows more further repeats than this is as good as no limit. */
const MOST_EXTRA = 8;
const MOST_STATES = 100;

/** Specs repeat one pattern in many places. */
const verdicts = new Map<string, boolean>();

interface Count {
  min: number;
  extra: number;
}

/** One character of the pattern. A state that `next` lists twice is reached in two ways. */
interface State {
  id: number;
  accepts: bigint;
  next: State[];
}

interface Piece {
  first: State[];
  last: State[];
  isOptional: boolean;
}

/** Makes a piece with states of its own, since a counted one is needed several times. */
type Maker = (states: State[]) => Piece;

const EMPTY: Piece = { first: [], last: [], isOptional: true };
const nothing: Maker = () => EMPTY;

/**
 * Whether a failing match can take time exponential in the text's length, as `^(\w+\s?)*$` does.
 * That is so when a repeated group can read one text in two ways. One too large to judge passes.
 */
export function backtracksExponentially(source: string, flags: string): boolean {
  if (!/\)[*+{]/.test(source)) return false;
  return cached(verdicts, `${flags} ${source}`, () =>
    repeatedGroups(source, flags).some((make) => {
      const states: State[] = [];
      closeLoop(make(states));
      return states.length < MOST_STATES && states.some(hasTwoLoops);
    }),
  );
}

/** The groups that repeat without a small limit, each as a maker of its Glushkov automaton. */
function repeatedGroups(source: string, flags: string): Maker[] {
  const tokens = source.match(TOKEN) ?? [];
  const probes = [...new Set(PROBES + source)];
  const found: Maker[] = [];
  let position = 0;

  const character =
    (token: string): Maker =>
    (states) => {
      const test = new RegExp(token, flags);
      const accepts = BigInt(`0b${probes.map((probe) => Number(test.test(probe))).join("")}`);
      const state: State = { id: states.length, accepts, next: [] };
      states.push(state);
      return { first: [state], last: [state], isOptional: false };
    };

  const group = (): Maker => {
    let parts: Maker[] = [];
    const branches = [parts];
    for (let token; (token = tokens[position++]) !== undefined && token !== ")";) {
      const count = countOf(token);
      if (token === "|") branches.push((parts = []));
      else if (count) {
        const part = parts.pop() ?? nothing;
        if (count.extra === Infinity && tokens[position - 2] === ")") found.push(part);
        parts.push(repeated(part, count));
      } else if (token.startsWith("(")) {
        const inner = group();
        parts.push(LOOKAROUND.test(token) ? nothing : inner);
      } else parts.push(ASSERTION.test(token) ? nothing : character(token));
    }
    return (states) => {
      const pieces = branches.map((branch) => sequence(branch, states));
      return {
        first: pieces.flatMap(({ first }) => first),
        last: pieces.flatMap(({ last }) => last),
        isOptional: pieces.some(({ isOptional }) => isOptional),
      };
    };
  };

  group();
  return found;
}

function countOf(token: string): Count | undefined {
  const [found, sign, from, comma, to] = QUANTIFIER.exec(token) ?? [];
  if (!found) return undefined;
  if (sign) return { min: Number(sign === "+"), extra: sign === "?" ? 1 : Infinity };
  const extra = comma ? Number(to || Infinity) - Number(from) : 0;
  return { min: Math.min(Number(from), MOST_STATES), extra: extra > MOST_EXTRA ? Infinity : extra };
}

function sequence(makers: Maker[], states: State[]): Piece {
  return makers.reduce(
    (piece, make) => (states.length < MOST_STATES ? join(piece, make(states)) : piece),
    EMPTY,
  );
}

function join(a: Piece, b: Piece): Piece {
  for (const state of a.last) state.next.push(...b.first);
  return {
    first: a.isOptional ? [...a.first, ...b.first] : a.first,
    last: b.isOptional ? [...a.last, ...b.last] : b.last,
    isOptional: a.isOptional && b.isOptional,
  };
}

function closeLoop(piece: Piece): Piece {
  for (const state of piece.last) state.next.push(...piece.first);
  return piece;
}

function repeated(make: Maker, { min, extra }: Count): Maker {
  // Copies of an empty group would never reach the limit on states.
  const once: State[] = [];
  make(once);
  if (once.length === 0) return nothing;
  const copies = Array.from({ length: min }, () => make);
  if (extra === Infinity) {
    const last = copies.pop() ?? optional(make);
    copies.push((states) => closeLoop(last(states)));
  } else copies.push(upTo(extra, make));
  return (states) => sequence(copies, states);
}

/** Nested, since `a?a?` could read one `a` in two ways and `a{0,2}` cannot. */
function upTo(count: number, make: Maker): Maker {
  if (count <= 0) return nothing;
  return optional((states) => sequence([make, upTo(count - 1, make)], states));
}

function optional(make: Maker): Maker {
  return (states) => ({ ...make(states), isOptional: true });
}

/** Whether two paths part at this state, read the same text, and meet at it again. */
function hasTwoLoops(start: State): boolean {
  const seen = new Set<number>();
  const pairs: [State, State][] = [];
  const step = (a: State, b: State, mustPart: boolean): void => {
    for (const [i, left] of a.next.entries()) {
      for (const [j, right] of b.next.entries()) {
        if ((mustPart && i >= j) || (left.accepts & right.accepts) === 0n) continue;
        const key = left.id * MOST_STATES + right.id;
        if (!seen.has(key)) pairs.push([left, right]);
        seen.add(key);
      }
    }
  };
  step(start, start, true);
  // The list grows while it is read.
  for (const [a, b] of pairs) {
    if (a === start && b === start) return true;
    step(a, b, false);
  }
  return false;
}
