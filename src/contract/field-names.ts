import { SettingsError } from "./errors.js";

/** Endings, so that `accessToken` and `db_password` match while `tokenCount` does not. */
const SECRET_NAME =
  /(?:passw(?:or)?d(?:\d|hash|confirm(?:ation)?)?|passphrase|pwd|secret|token|jwt|(?:api|access|private|secret|signing)key|authorization|cookie|credentials?|sessionid|base64|密码|口令|密钥|令牌)$/;

/** Whole words, since `paidCard` and `className` hold these letters too. */
const IDENTITY_NAME =
  /(?:^|_)(?:(?:id_?card|identity_?card|identity|passport|national_?id|social_?security)_?(?:no|num|number|code)|id_?card|identity_?card|id_?(?:no|num|number)|cert_?no|national_?id|ssn|sfzh?m?)$|身份证(?:号码?)?$|证件号码?$|护照号码?$/;

/** Whether a field's name says that it holds a person's ID number. */
export function namesIdentity(name: string): boolean {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1_$2").replace(/[\s.-]/g, "_");
  return IDENTITY_NAME.test(words.toLowerCase());
}

const PATTERN = /^\/(.+)\/([a-z]*)$/s;
const MAX_REMEMBERED_NAMES = 5000;
const MAX_NAME_LENGTH = 200;

const simplify = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** `idCard` of `user.idCard`, `user[idCard]`, `ns:idCard` or `idCard[0]`. */
function lastSegment(name: string): string {
  return name.split(/[.:/[\]]/).findLast((part) => /\D/.test(part)) ?? name;
}

function compile(entry: string, source: string, flags: string): RegExp {
  try {
    return new RegExp(source, `${flags.replace(/[gy]/g, "")}g`);
  } catch (error) {
    throw new SettingsError(`redact: ${entry} is not a valid pattern. Correct it in mcp.yaml.`, {
      cause: error,
    });
  }
}

/** Which fields are masked. Names match whatever their case and separators: `id_card` is `idCard`. */
export class NameRules {
  readonly patterns: RegExp[] = [];
  readonly #names = new Set<string>();
  /** Chinese has no spaces to say where a name starts, so these also match as an ending. */
  readonly #endings: string[] = [];
  readonly #secrets: boolean;
  readonly #identities: boolean;
  readonly #remembered = new Map<string, boolean>();

  constructor(entries: readonly string[], options: { secrets: boolean; identities?: boolean }) {
    this.#secrets = options.secrets;
    this.#identities = options.identities === true;
    for (const entry of entries) {
      const [, source, flags = ""] = PATTERN.exec(entry) ?? [];
      const name = simplify(lastSegment(entry));
      if (source !== undefined) this.patterns.push(compile(entry, source, flags));
      else if (/\p{Script=Han}/u.test(name)) this.#endings.push(name);
      else if (name) this.#names.add(name).add(simplify(entry));
    }
  }

  get isEmpty(): boolean {
    return (
      !this.#secrets &&
      !this.#identities &&
      this.#names.size + this.#endings.length + this.patterns.length === 0
    );
  }

  matches(name: string): boolean {
    let result = this.#remembered.get(name);
    if (result === undefined) {
      if (this.#remembered.size >= MAX_REMEMBERED_NAMES) this.#remembered.clear();
      result = this.#test(name) || this.#test(lastSegment(name));
      if (name.length <= MAX_NAME_LENGTH) this.#remembered.set(name, result);
    }
    return result;
  }

  #test(name: string): boolean {
    const simple = simplify(name);
    return (
      this.#names.has(simple) ||
      (this.#secrets && SECRET_NAME.test(simple)) ||
      (this.#identities && namesIdentity(name)) ||
      this.#endings.some((ending) => simple.endsWith(ending)) ||
      this.patterns.some((pattern) => name.search(pattern) >= 0)
    );
  }
}
