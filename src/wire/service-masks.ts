// Many services hide personal data and secrets themselves, as in `138****1234`. Storing such a
// value would replace the real one.

/** In longer text, stars are formatting unless they stand inside a number or for a secret. */
const LONGEST_VALUE = 80;

const IN_ANY_TEXT = [
  /\d[*•●]{3,}\d/,
  // As in `password=******` and `https://ann:****@host`.
  /(?:pass\w*|pwd|secret|token|key)["']?\s?[=:]\s?["']?[*•●]{3}|:\*{3,}@/i,
];

const IN_A_VALUE = [
  /^[*•●]{3}[\s*•●/:.@-]*$/,
  /[\p{L}\p{N}][_@.-]?[*•●]{3}|[*•●]{3}[_@.-]?[\p{L}\p{N}]/u,
  /\d \*{3}|\*{3} \d|(?<!\d)\*\*-?\d{3}/,
  // Two stars, except in `2**8`, `x**2` and `**kwargs`.
  /\p{sc=Han}\*\*|\*\*\p{sc=Han}|\p{L}\*\*(?:$|[\p{L}@ ])|\d\d\*\*(?:$|\d\d)|\d{4}[-/]\*\*/u,
  // One star hides part of a short name, or of a mailbox.
  /^(?:\p{sc=Han}{1,2}\*\p{sc=Han}?|\*\p{sc=Han}{1,2})$|^\w+\*\w*@\w+\./u,
  /^(?=(?:.*?[x#]){4})(?=(?:.*?\d){2})(?=.*(?:xxx|###))[\dx#\s()+-]+$/i,
  /^[sprw]k[-_][\w-]*(?:\.{3}|…)\w+$|^REDACTED$/,
  /^[[<](?:redacted|filtered|hidden|masked)[\]>]$/i,
];

/** Markdown's emphasis, the wildcards of a path or a package, and a product of lengths. */
const OTHER_STARS = [
  /(?<![*\p{L}\p{N}])\*{3}(?=[^*]*\p{L})[^*\s](?:[^*]*[^*\s])?\*{3}(?![*\p{L}\p{N}])/gu,
  /(?<![*\w])\*\*(?![-/])[^*\s][^*@]*[^*\s]\*\*(?![*\w])/g,
  /(?<!\d{4})[/.]\*\*(?!\*)|(?<!\*)\*\*\//g,
  /[长宽]\*[宽高]/g,
];

/** Whether a text is, or holds, a value that a service has masked. */
export function holdsServiceMask(given: string): boolean {
  const text = given.replaceAll(/[＊∗✱]|×(?=×)|(?<=×)×/g, "*").replaceAll(/[·○]{3}/g, "***");
  if (IN_ANY_TEXT.some((pattern) => pattern.test(text))) return true;
  if (text.length > LONGEST_VALUE || text.includes("\n")) return false;
  const value = OTHER_STARS.reduce((rest, pattern) => rest.replace(pattern, " ~ "), text).trim();
  return IN_A_VALUE.some((pattern) => pattern.test(value));
}

/** Services never show a password, and keep it when an update leaves it out. */
export function isPassword(field: string): boolean {
  return /(?:password|passwd|pwd|^pass|密码)(?:_?(?:confirm|confirmation|again|repeat|2))?$/i.test(
    field,
  );
}
