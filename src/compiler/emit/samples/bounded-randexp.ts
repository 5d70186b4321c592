import RandExp from "randexp";

const MOST_STEPS = 100_000;
const LONGEST = 10_000;

/** Its types leave out the method that it calls for each part of a pattern. */
const Base = RandExp as unknown as new (
  source: string,
) => RandExp & { _gen(token: unknown, groups: unknown): string };

/** randexp writes out every counted repeat, and `((a{1000}){1000}){1000}` is a gigabyte. */
export class BoundedRandExp extends Base {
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
