// A request in a user's own words may name things, and may ask for several.

const QUOTED = /"[^"]+"|“[^”]+”|「[^」]+」|《[^》]+》|(?<!\w)'[^']+'(?!\w)/g;
/** Capitalised words inside a sentence, a handle such as #general, or an email address. */
const PROPER =
  /(?<=[\p{L}\d,]\s+)\p{Lu}\p{Ll}[\p{L}\d]*(?: \p{Lu}[\p{L}\d]*)*|(?<![\w/])[#@][\w-]+|\S+@\S+\.\w+/gu;
const BETWEEN_PARTS =
  /[;；]|[.?!]\s+|,?\s+(?:and\s+then|and|then|after\s+that)\s+|,\s+|然后|并且|接着/i;

export interface Request {
  /** The text without the names in it. */
  text: string;
  names: string[];
  /** Its clauses, when it has several. */
  parts: string[];
}

/** `isOfApi` tells a product's own capitalised words, such as Pull Requests, from names. */
export function readRequest(given: string, isOfApi: (name: string) => boolean): Request {
  const names: string[] = [];
  const take = (name: string): string => {
    names.push(name);
    return " ";
  };
  const text = given
    .replace(QUOTED, take)
    .replace(PROPER, (name) => (isOfApi(name) ? name : take(name)));
  const parts = text.split(BETWEEN_PARTS).filter((part) => /\p{L}/u.test(part));
  return { text, names, parts: parts.length > 1 ? parts : [] };
}
