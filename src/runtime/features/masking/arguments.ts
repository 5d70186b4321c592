import { ToolError } from "../../../base/errors.js";
import type { NameRules } from "../../../wire/field-names.js";
import { type Fields, isFields, own } from "../../../base/fields.js";
import type { Operation } from "../../../contract/operation.js";
import type { Rule } from "../../../contract/redaction.js";
import { holdsServiceMask } from "../../../wire/service-masks.js";
import { MAX_DEPTH } from "./field.js";
import { holdsMask } from "./styles.js";
import { TOKEN } from "./tokens.js";

const MAX_NAMED = 10;

/** A text among a call's arguments. */
interface Argument {
  text: string;
  path: string;
  /** Its key, the name that the API knows it by, and any name that a `{ name, value }` pair gives it. */
  names: string[];
}

/** The arguments with each text replaced. `onKey` sees each key. Whatever holds no change stays the same object. */
function mapTexts(
  args: Fields,
  operation: Operation | undefined,
  replace: (argument: Argument) => string,
  onKey?: (key: Argument) => void,
): Fields {
  function visit(value: unknown, path: string, names: string[], depth: number): unknown {
    if (typeof value === "string") return replace({ text: value, path, names });
    if (depth > MAX_DEPTH) return value;
    if (Array.isArray(value)) {
      const items = value.map((item, index) => visit(item, `${path}[${index}]`, names, depth + 1));
      return items.some((item, index) => item !== value[index]) ? items : value;
    }
    if (!isFields(value)) return value;
    const labels = ["name", "field", "key"]
      .map((key) => own(value, key))
      .filter((each) => typeof each === "string");
    const entries = Object.entries(value).map(([key, item]): [string, unknown] => {
      onKey?.({ text: key, path: path || key, names: [] });
      const others = depth === 0 ? wireNames(operation, key) : names;
      const paired = /^values?$/i.test(key) ? labels : [];
      return [
        key,
        visit(item, path ? `${path}.${key}` : key, [key, ...others, ...paired], depth + 1),
      ];
    });
    return entries.some(([key, item]) => item !== value[key]) ? Object.fromEntries(entries) : value;
  }
  return visit(args, "", [], 0) as Fields;
}

function wireNames(operation: Operation | undefined, argument: string): string[] {
  const parameter = operation?.parameters?.find((each) => each.argument === argument);
  return [parameter?.name ?? own(operation?.body?.aliases, argument) ?? []].flat();
}

/** Throws if a write would store a mask in place of the value that it hides. */
export function refuseMasks(
  args: Fields,
  operation: Operation | undefined,
  rules: NameRules,
): void {
  const hasPartial = rules.rules.some(({ style }) => style === "partial");
  const paths: string[] = [];
  const check = ({ text, path, names }: Argument): string => {
    const isMasked = text.includes("*") && names.some((name) => rules.find(name));
    if (holdsMask(text, isMasked, hasPartial) || holdsServiceMask(text)) paths.push(path);
    return text;
  };
  mapTexts(args, operation, check, check);
  if (paths.length === 0) return;
  throw new ToolError(
    "INVALID_ARGUMENTS",
    `A mask stands in ${paths.slice(0, MAX_NAMED).join(", ")}, and would be stored in place of the real value. Nothing was sent.`,
    {
      hint: "Ask the user for the real value, or leave the argument out if this tool keeps what it is not given. In mcp.yaml, the operator can give the rule `style: token`, or set `allowMasks: true` on the tool.",
    },
  );
}

export interface Opener {
  open(token: string): { value: string; rule: Rule } | undefined;
  isLasting: boolean;
}

/** Puts each token's value in its place. Throws for a token that does not open, or stands elsewhere. */
export function restoreTokens(
  args: Fields,
  operation: Operation | undefined,
  rules: NameRules,
  tokens: Opener,
): Fields {
  return mapTexts(args, operation, ({ text, path, names }) =>
    text.replace(TOKEN, (token) => {
      const opened = tokens.open(token);
      if (!opened) throw invalidToken(path, tokens.isLasting);
      const { value, rule } = opened;
      if (names.some((name) => rules.covers(rule, name))) return value;
      const places = [...rule.fields, ...(rule.detect ? [`what ${rule.detect} finds`] : [])];
      throw new ToolError(
        "INVALID_ARGUMENTS",
        `The token in ${path} belongs to another field. Nothing was sent.`,
        {
          hint: `Pass it only as an argument for ${places.join(" or ")}. The operator can add this argument's name to that rule's \`field\` in mcp.yaml.`,
        },
      );
    }),
  );
}

function invalidToken(path: string, isLasting: boolean): ToolError {
  const causes = isLasting
    ? "It was altered, was made for another caller, or MCP_SECRET has changed."
    : "It was altered, was made for another caller, or comes from another process. Without MCP_SECRET, tokens last for one process.";
  return new ToolError(
    "INVALID_ARGUMENTS",
    `The token in ${path} is not valid. ${causes} Nothing was sent.`,
    {
      hint: "Read the record again, and pass its token exactly as it is given.",
    },
  );
}
