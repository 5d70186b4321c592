import RandExp from "randexp";
import { kebabCase, snakeCase } from "../../../base/case.js";
import type { NumberSchema, Pattern, StringSchema } from "../../api/schema/schema.js";

const MOST_STEPS = 100_000;
const LONGEST = 10_000;

/** Its types leave out the method that it calls for each part of a pattern. */
const Base = RandExp as unknown as new (
  source: string,
) => RandExp & { _gen(token: unknown, groups: unknown): string };

/** randexp writes out every counted repeat, and `((a{1000}){1000}){1000}` is a gigabyte. */
class BoundedRandExp extends Base {
  #steps = 0;

  /** Undefined when the match is too long to be a sample. */
  attempt(): string | undefined {
    this.#steps = 0;
    try {
      return this.gen();
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  override _gen(token: unknown, groups: unknown): string {
    const text = super._gen(token, groups);
    if ((this.#steps += 1) > MOST_STEPS || text.length > LONGEST) throw new RangeError("Too long");
    return text;
  }
}

const ATTEMPTS = 60;
/** randexp cannot read one. */
const LOOKBEHIND = /\(\?<[=!][^()]*\)/g;

const BY_FORMAT = new Map<string, (n: number) => string[]>([
  ["date-time", (n) => [`2025-01-${15 + n}T09:30:00Z`, `2025-01-${15 + n}T09:30:00`]],
  ["date", (n) => [`2025-01-${15 + n}`, `2025-01-${15 + n}T00:00:00Z`]],
  ["time", (n) => [`09:${30 + n}:00Z`, `09:${30 + n}:00`]],
  ["duration", (n) => [`PT${n + 1}H`]],
  ["email", (n) => [`user${n || ""}@example.com`]],
  ["hostname", (n) => [`host${n || ""}.example.com`]],
  ["ipv4", (n) => [`192.0.2.${n + 1}`]],
  ["ipv6", (n) => [`2001:db8::${n + 1}`]],
  ["uri", (n) => [`https://example.com/${n || ""}`]],
  ["uuid", (n) => [`3f2b8c1e-5d4a-4b7e-9c6f-1a2b3c4d5e6${n}`]],
  ["byte", (n) => [Buffer.from(`sample${n || ""}`).toString("base64")]],
]);

/** The format that a name such as `contactEmail` suggests. */
const BY_NAME: [RegExp, string][] = [
  [/(^|_)e?mail$/, "email"],
  [/(^|_)(url|uri|href|link|website)$/, "uri"],
  [/(^|_)[ug]uid$/, "uuid"],
  [/(^|_)(date|birthday)$/, "date"],
  [/_at$/, "date-time"],
];

/** Strings in the schema's format, if it is one with a known look. `n` tells siblings apart. */
export function formatted({ format = "" }: StringSchema, n: number): string[] {
  return (
    BY_FORMAT.get(format.replace(/^(?:url|iri|uri-.*)$/, "uri").replace("guid", "uuid"))?.(
      n % 10,
    ) ?? []
  );
}

/** Strings that may fit, the most plausible first. The caller checks them. */
export function* strings(schema: StringSchema, name: string, n: number): Generator<string> {
  const { minLength = 0, maxLength = Infinity, pattern } = schema;
  const snake = snakeCase(name);
  const format = BY_NAME.find(([suggests]) => suggests.test(snake))?.[1];
  if (format) yield* formatted({ ...schema, format }, n);
  const text = /(^|_)(id|no|code|key)$/.test(snake)
    ? `${kebabCase(name)}-${n + 1}`
    : `sample-${kebabCase(name) || "text"}${n || ""}`;
  if (minLength > LONGEST) return;
  yield text.padEnd(minLength, "x");
  yield `${n || ""}sample`.padEnd(minLength, "x").slice(0, maxLength);
  if (!pattern) return;
  yield* rememberedMatches(pattern, minLength, n);
  // A password's rules are lookaheads, which randexp ignores.
  for (const sign of ["!", "@", ""]) yield `Sample${sign}${n}1`.padEnd(minLength, "x");
}

/** Making up a match is slow, and specs repeat one pattern in many schemas. */
const made = new Map<string, { texts: string[]; rest: Iterator<string, undefined> }>();

function* rememberedMatches(pattern: Pattern, minLength: number, n: number): Generator<string> {
  const key = `${minLength} ${n} ${pattern.source}`;
  const known = made.get(key) ?? { texts: [], rest: matching(pattern, minLength, n) };
  made.set(key, known);
  for (let index = 0; ; index += 1) {
    const text = known.texts[index] ?? known.rest.next().value;
    if (text === undefined) return;
    yield (known.texts[index] = text);
  }
}

function* matching(pattern: Pattern, minLength: number, n: number): Generator<string> {
  let generator: BoundedRandExp;
  try {
    generator = new BoundedRandExp(withoutProperties(pattern.source).replace(LOOKBEHIND, ""));
  } catch {
    // It knows less syntax than JavaScript does.
    return;
  }
  let state = n + 1;
  generator.randInt = (from, to) => {
    state = (state * 48_271) % 2_147_483_647;
    return from + (state % (to - from + 1));
  };
  for (let attempt = 0; attempt < ATTEMPTS; attempt += 1) {
    // Letters and digits read best, so punctuation waits until they have failed.
    generator.defaultRange.add(0x20, 0x7e);
    if (attempt < ATTEMPTS / 3) {
      generator.defaultRange
        .subtract(0x20, 0x2f)
        .subtract(0x3a, 0x40)
        .subtract(0x5b, 0x60)
        .subtract(0x7b, 0x7e);
    }
    if (attempt >= (ATTEMPTS * 2) / 3) generator.defaultRange.add(0xa1, 0xd7ff);
    generator.max = attempt % 2 === 0 ? 6 : minLength * 2 + 2;
    const text = generator.attempt();
    if (text === undefined) return;
    yield text;
    if (text.length < minLength) yield text.padEnd(minLength, text.at(-1) ?? "x");
  }
}

/** Replaces each Unicode property class, which randexp cannot read, with a character in it. */
function withoutProperties(source: string): string {
  return source.replace(/\\\\|\\[pP]\{[^}]*\}/g, (token) => {
    if (token === "\\\\") return token;
    const property = new RegExp(token, "u");
    return Array.from("aA1中あア가яα_ ").find((character) => property.test(character)) ?? "";
  });
}

/** Numbers that may fit, the most plausible first. The caller checks them. */
export function* numbers(schema: NumberSchema, name: string, n: number): Generator<number> {
  const { minimum, exclusiveMinimum, maximum, exclusiveMaximum, integer, multipleOf } = schema;
  yield n + (/size|limit|per.?page/i.test(name) ? 10 : integer ? 1 : 1.5);
  const low = Math.max(minimum ?? -Infinity, exclusiveMinimum ?? -Infinity);
  const high = Math.min(maximum ?? Infinity, exclusiveMaximum ?? Infinity);
  const step = multipleOf ?? 1;
  const start = Math.min(Math.ceil(Math.max(low, 1) / step), Math.floor(high / step));
  for (let distance = n; distance < n + ATTEMPTS; distance += 1) {
    for (const count of [start + distance, start - distance])
      yield Number((count * step).toPrecision(15)) + 0;
  }
  yield* [(low + high) / 2, low, high];
}
