import { expect, it } from "vitest";
import { matches } from "../../../../src/compiler/api/schema/conforms.js";
import { translatePattern } from "../../../../src/compiler/api/schema/scalars.js";

it.each([
  [String.raw`^\p{L}+$`, "Grünkohl", "p{L}"],
  [String.raw`^[\w-.]+$`, "a-b.c", "a b"],
  [String.raw`^\p{L}[\w-.\_]*$`, "é_-", "1"],
  [String.raw`\A\d+\z`, "12", "A12z"],
  [String.raw`^\p{Alnum}[\p{XDigit}_]$`, "zF", "zG"],
  [String.raw`^[[:alpha:]]+$`, "abc", ":]"],
  [String.raw`^\p{IsHan}+$`, "北京", "bj"],
  [String.raw`^[\x{4e00}-\x{9fa5}]+$`, "北京", "x"],
  [String.raw`(?i)^abc$`, "ABC", "abd"],
  [String.raw`^(?P<year>\d{4})$`, "2024", "24"],
  [String.raw`^(?>a++)b$`, "aab", "b"],
  [String.raw`^\Qa.b\E$`, "a.b", "axb"],
  [String.raw`/^a\/b$/i`, "A/b", "a"],
  [String.raw`^{id}$`, "{id}", "id"],
])("reads %s", (source, accepted, refused) => {
  const pattern = translatePattern(source)!;
  expect([matches(pattern, accepted), matches(pattern, refused)]).toEqual([true, false]);
});

it.each([
  "[a-z&&[^b]]",
  "[a-z[0-9]]",
  String.raw`\Ga`,
  "(?x) a b",
  "a(?i)b",
  String.raw`\p{InNowhere}`,
  "(",
  "a{,3}",
  "[]a]",
  "[^]a]",
])("gives up on %s rather than change its meaning", (source) => {
  expect(translatePattern(source)).toBeUndefined();
});
