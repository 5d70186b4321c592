import { wordsInAnyScript } from "../base/case.js";

/** The names, as words, of what a service itself changes with each write. */
const BOOKKEEPING = [
  /\b(?:updated?|modif(?:y|ied)|changed?|edit(?:ed)?) ?(?:at|on|time|date|by|user)\b|(?:更新|修改)(?:时间|人)/,
  /^(?:last |gmt |date |time )*(?:update[dr]|modified|changed|edited|last (?:update|seen))\b/,
  /\b(?:version|revision|rev|etag|generation|timestamp|mtime)(?: no| number| id)?$|^v$|^managed fields$/,
];

export function isBookkeeping(name: string): boolean {
  const said = wordsInAnyScript(name).join(" ");
  return BOOKKEEPING.some((pattern) => pattern.test(said));
}
