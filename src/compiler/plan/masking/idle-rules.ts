import { distance } from "fastest-levenshtein";
import { NameRules, simplify } from "../../../wire/field-names.js";
import { patternOf } from "../../../contract/redaction.js";
import { someOf } from "../../../base/plural.js";

const PATTERN_SYNTAX = /[\\^|+{]|\$$|\.[*?]|\(\?|\[\w-\w|^\/|\/[a-z]?$/;
const MIN_TYPO_LENGTH = 5;

/** Why a rule's name cannot match what it was meant to, if that can be told. `names` are the API's fields. */
export function idleRule(
  field: string,
  names: string[],
): { message: string; fix: string } | undefined {
  if (patternOf(field) || names.includes(field)) return undefined;
  if (PATTERN_SYNTAX.test(field)) {
    const source = field.replace(/^\/|\/$/g, "");
    return {
      message: `"${field}" is read as a field's name, so it does not work as a pattern.`,
      fix: `Put it between slashes, in single quotes: '/${source}/'.`,
    };
  }
  const simple = simplify(field);
  // In `*.phone` and `rows[*].phone`, the last name is all that counts.
  if (/[*?]/.test(field.split(/[.\]]/).at(-1) ?? "") || simple === "") {
    const source = `^${field
      .replace(/[.()[\]$]/g, "\\$&")
      .replaceAll("?", ".")
      .replaceAll("*", "\\w*")}$`;
    const meant = names.filter((name) => new RegExp(source, "i").test(name));
    return {
      message: `"${field}" has a wildcard, which a name cannot have${meant.length > 0 ? `, so it does not cover ${someOf(meant)}` : ""}.`,
      fix: `List each field by its name, or write the pattern '/${source}/i'.`,
    };
  }
  // A name that the API lacks may still stand in a text or a file, so only a likely slip is reported.
  const rules = new NameRules([field]);
  if (
    simple.length < MIN_TYPO_LENGTH ||
    /\p{sc=Han}/u.test(field) ||
    names.some((name) => rules.find(name))
  )
    return undefined;
  const sorted = (text: string): string => Array.from(text).sort().join("");
  const meant = names.find((name) => {
    const other = simplify(name);
    return distance(simple, other) <= (sorted(simple) === sorted(other) ? 2 : 1);
  });
  return meant === undefined
    ? undefined
    : { message: `"${field}" is no field of this server.`, fix: `Did you mean "${meant}"?` };
}
