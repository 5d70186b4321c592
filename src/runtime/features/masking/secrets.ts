/** The first ones are the server's own, which are never forgotten. Callers' tokens come and go. */
const PERMANENT = 64;
const RECENT = 1000;

/** Shorter values are too likely to be something else's. Two Chinese characters are a whole word. */
const MIN_LENGTH = 4;
const MIN_HAN_LENGTH = 2;
const MAX_LENGTH = 8192;

export function isSearchable(secret: string): boolean {
  const shortest = /\p{Script=Han}/u.test(secret) ? MIN_HAN_LENGTH : MIN_LENGTH;
  return secret.length >= shortest && secret.length <= MAX_LENGTH;
}

/** The ways a secret is written in a URL and in JSON. */
function spellingsOf(secret: string): string[] {
  if (!isSearchable(secret)) return [];
  if (/^[\w.-]+$/.test(secret)) return [secret];
  const inForm = new URLSearchParams({ v: secret }).toString().slice("v=".length);
  const inPath = encodeURIComponent(secret.replace(/\p{Surrogate}/gu, "\ufffd"));
  return [...new Set([secret, inForm, inPath, JSON.stringify(secret).slice(1, -1)])];
}

/** The credentials that this process knows. They appear in no result and no log line. */
export class Secrets {
  readonly #permanent = new Map<string, string[]>();
  readonly #recent = new Map<string, string[]>();

  constructor(secrets: readonly string[]) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (!secret || this.#permanent.has(secret)) return;
    const spellings = this.#recent.get(secret) ?? spellingsOf(secret);
    this.#recent.delete(secret);
    (this.#permanent.size < PERMANENT ? this.#permanent : this.#recent).set(secret, spellings);
    const [oldest = ""] = this.#recent.keys();
    if (this.#recent.size > RECENT) this.#recent.delete(oldest);
  }

  get isEmpty(): boolean {
    return this.#permanent.size === 0;
  }

  /** The spellings of the secrets that occur in a text. `presented` count for this once. */
  foundIn(text: string, presented: readonly string[] = []): string[] {
    const found: string[] = [];
    for (const secrets of [
      presented.map(spellingsOf),
      this.#permanent.values(),
      this.#recent.values(),
    ]) {
      for (const spellings of secrets) {
        if (spellings.some((spelling) => text.includes(spelling))) found.push(...spellings);
      }
    }
    return found;
  }
}
