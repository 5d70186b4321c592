import { memoizeByText } from "./lazy.js";

const LOWER_ASCII = /^[ -@[-~]*$/;
const NOT_ASCII = /[\u0080-\uffff]/;
const ASCII_WORD = /[a-z]+\d*|\d+/g;
const WORD = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{M}])+\d*|\d+/gu;

/** The ASCII words of a name in any casing: `getHTTPStatus_v2` gives get, http, status, v2. */
export function words(text: string): string[] {
  return [...split(text)];
}

const split = memoizeByText((text): string[] => {
  if (LOWER_ASCII.test(text)) return text.match(/[a-z\d]+/g) ?? [];
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "");
  return (
    spaceWords(plain)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  );
});

/** Puts a space wherever the case of an identifier starts a new word: `get HTTP Status`, `user IDs`. */
export function spaceWords(text: string): string {
  return text
    .replace(/([\p{Ll}\d])(\p{Lu})/gu, "$1 $2")
    .replace(/(\p{Lu})(\p{Lu}(?!s\b)\p{Ll})/gu, "$1 $2");
}

/** Lower-case words in any script, with identifiers taken apart. A run of Chinese stays whole. */
export function wordsInAnyScript(text: string): string[] {
  const isAscii = !NOT_ASCII.test(text);
  const spaced = spaceWords(isAscii ? text : text.normalize("NFKC")).toLowerCase();
  return spaced.match(isAscii ? ASCII_WORD : WORD) ?? [];
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function snakeCase(text: string): string {
  return words(text).join("_");
}

export function kebabCase(text: string): string {
  return words(text).join("-");
}

export function pascalCase(text: string): string {
  return words(text).map(capitalise).join("");
}

export function camelCase(text: string): string {
  const pascal = pascalCase(text);
  return pascal.charAt(0).toLowerCase() + pascal.slice(1);
}

/** `name`, or else the first of `name2`, `name3` and so on that is free. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let count = 2; isTaken(free); count++) free = `${name}${count}`;
  return free;
}

/** The words of a list that is written as one text. */
export function wordSet(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}
