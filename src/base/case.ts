import { memoizeByText } from "./lazy.js";

const LOWER_ASCII = /^[ -@[-~]*$/;

/** The ASCII words of a name in any casing: `getHTTPStatus_v2` gives get, http, status, v2. */
export function words(text: string): string[] {
  return [...split(text)];
}

const split = memoizeByText((text): string[] => {
  if (LOWER_ASCII.test(text)) return text.match(/[a-z\d]+/g) ?? [];
  const spaced = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z](?!s\b)[a-z])/g, "$1 $2");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
});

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
