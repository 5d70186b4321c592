import { ToolError } from "../../../base/errors.js";
import type { NameRules, NameRule } from "../../../wire/field-names.js";
import { type Fields, isFields, own, valueAt } from "../../../base/fields.js";
import type { Operation } from "../../../contract/operation.js";
import { holdsServiceMask } from "../../../wire/service-masks.js";
import { inputSchemaOf } from "../../schema/check.js";
import { MAX_DEPTH } from "./reading.js";
import { type Opened, TOKEN, holdsMask, holdsWholeMask } from "./tokens.js";

const MAX_NAMED = 10;

/** A key, or an item of a list. */
type Step = string | { item: unknown };

/** A text among a call's arguments. */
interface Argument {
  text: string;
  path: string;
  steps: Step[];
  /** Gives its keys, the name that the API knows it by, and any name that a `{ name, value }` pair gives it. */
  names: () => string[];
}

/** The arguments with each text replaced. `onKey` sees each key. Whatever holds no change stays the same object. */
function mapTexts(
  args: Fields,
  operation: Operation | undefined,
  replace: (argument: Argument) => string | number,
  onKey?: (key: Argument) => void,
): Fields {
  function visit(value: unknown, { path, steps, names }: Omit<Argument, "text">): unknown {
    if (typeof value === "string") return replace({ text: value, path, steps, names });
    if (steps.length > MAX_DEPTH) return value;
    if (Array.isArray(value)) {
      const items = value.map((item, index) =>
        visit(item, { path: `${path}[${index}]`, steps: [...steps, { item }], names }),
      );
      return items.some((item, index) => item !== value[index]) ? items : value;
    }
    if (!isFields(value)) return value;
    const labels = (): string[] =>
      ["name", "field", "key", "type", "system"]
        .map((key) => own(value, key))
        .filter((each) => typeof each === "string");
    const entries = Object.entries(value).map(([key, item]): [string, unknown] => {
      onKey?.({ text: key, path: path || key, steps, names: () => [] });
      const inner = (): string[] => [
        key,
        ...(path ? names() : wireNames(operation, key)),
        ...(/^values?$/i.test(key) ? labels() : []),
      ];
      const at = { path: path ? `${path}.${key}` : key, steps: [...steps, key], names: inner };
      return [key, visit(item, at)];
    });
    return entries.some(([key, item]) => item !== value[key]) ? Object.fromEntries(entries) : value;
  }
  return visit(args, { path: "", steps: [], names: () => [] }) as Fields;
}

function wireNames(operation: Operation | undefined, argument: string): string[] {
  const parameter = operation?.parameters?.find((each) => each.argument === argument);
  return [parameter?.name ?? own(operation?.body?.aliases, argument) ?? []].flat();
}

/**
 * Throws if a write would store a mask in place of the value that it hides. Built-in masks leave
 * only tokens, so if the manifest has no rules, `[redacted]` is an ordinary word until a credential has been erased.
 */
export function refuseMasks(
  args: Fields,
  operation: Operation | undefined,
  rules: NameRules,
  hasErased: boolean,
): void {
  const hasPartial = rules.rules.some(({ style }) => style === "partial");
  const paths: string[] = [];
  const check = ({ text, path, names }: Argument): string => {
    const isMasked = text.includes("*") && names().some((name) => rules.find(name));
    const isOurs = rules.isEmpty
      ? hasErased && holdsWholeMask(text)
      : holdsMask(text, isMasked, hasPartial);
    if (isOurs || holdsServiceMask(text) || encodesToken(text)) paths.push(path);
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

/** A file that was read as text is written back as base64, where a token cannot be restored. */
function encodesToken(text: string): boolean {
  const isBase64 = /^[\w+/\r\n-]{40}/.test(text) && !text.includes("mtk_");
  return isBase64 && Buffer.from(text, "base64").toString("latin1").search(TOKEN) >= 0;
}

/** A text among an edit's arguments whose tokens are right only if the stored record has them there too. */
interface Claim {
  path: string;
  text: string;
}

export interface Restoring {
  operation: Operation | undefined;
  rules: NameRules;
  /** The call is one request that only reads, so it stores nothing that it is given. */
  isLookup: boolean;
  /** Throws unless the text starts with a valid token. */
  open: (text: string, path: string) => Opened;
  /** It takes the claims, where the stored record will be read. Otherwise there can be none. */
  claims: Claim[] | undefined;
}

/** Puts each token's value in its place. Throws for a token that does not open, or stands elsewhere. */
export function restoreTokens(args: Fields, restoring: Restoring): Fields {
  const { operation, rules, open, claims, isLookup } = restoring;
  const numerals = new Set<string>();
  const restored = mapTexts(args, operation, ({ text, path, names }) => {
    const value = withValues(text, (rest) => {
      const opened = open(rest, path);
      if (names().some((name) => rules.covers(opened.rule, name))) return opened;
      const isKey = operation?.parameters?.some(
        (each) => each.in === "path" && (each.argument ?? each.name) === path,
      );
      // An ID number is found by its form under any name, so it can be looked up under any name.
      const isId = opened.rule.isBuiltIn && opened.rule.categories.includes("idCard");
      // A session is often read or ended by its secret, which the path then calls an id.
      const isSession =
        opened.rule.categories.includes("secret") &&
        isKey &&
        (isLookup || operation?.method === "DELETE");
      if (opened.token === text && (isSession || (isId && (isLookup || isKey)))) return opened;
      // The path is sent in order to read the record, before any claim can be checked.
      if (!claims || isKey) throw misplaced(path, opened.rule);
      if (claims.at(-1)?.path !== path) claims.push({ path, text });
      return opened;
    });
    if (value !== text && /^[1-9]\d{0,14}$/.test(value)) numerals.add(path);
    return value;
  });
  return operation && numerals.size > 0 ? withNumbers(restored, operation, numerals) : restored;
}

/** A token holds text, so its value becomes a number again where the schema refuses that text. */
function withNumbers(args: Fields, operation: Operation, numerals: Set<string>): Fields {
  const refused = (inputSchemaOf(operation).safeParse(args).error?.issues ?? [])
    .filter(({ code }) => code === "invalid_type" || code === "invalid_union")
    .map(({ path }) => path.join(".").replace(/\.(\d+)/g, "[$1]"));
  return mapTexts(args, operation, ({ text, path }) =>
    numerals.has(path) && refused.includes(path) ? Number(text) : text,
  );
}

/** `open` gets the text from each token's start, since only opening a token tells where it ends. */
function withValues(text: string, open: (rest: string) => Pick<Opened, "token" | "value">): string {
  const restore = (found: string): string => {
    const { token, value } = open(found);
    return value + found.slice(token.length).replace(TOKEN, restore);
  };
  return text.includes("mtk_") ? text.replace(TOKEN, restore) : text;
}

/**
 * Checks each claim against the stored record, and writes each value as the record spells it.
 * `spellingsIn` gives how a stored text spells each of the values that are masked in it.
 */
export function settleClaims(
  args: Fields,
  record: unknown,
  { operation, rules, open, claims = [] }: Restoring,
  spellingsIn: (text: string) => Map<string, string>,
): Fields {
  return mapTexts(args, operation, ({ text, path, steps, names }) => {
    const claim = claims.find((each) => each.path === path);
    if (!claim) return text;
    const [first, ...rest] = steps as [string, ...Step[]];
    const stored = storedTexts(record, [wireNames(operation, first).at(-1) ?? first, ...rest]);
    return withValues(claim.text, (from) => {
      const { token, value, rule } = open(from, path);
      const spelling = stored
        .map((each) => spellingsIn(each).get(value) ?? (each.includes(value) ? value : undefined))
        .find((each) => each !== undefined);
      if (spelling === undefined && !names().some((name) => rules.covers(rule, name)))
        throw misplaced(path, rule);
      return { token, value: spelling ?? value };
    });
  });
}

/** What the record holds at an argument's path. The write may wrap the record in one more object. */
function storedTexts(record: unknown, steps: Step[]): string[] {
  const at = (value: unknown, [step, ...rest]: Step[]): string[] => {
    if (step === undefined) return typeof value === "string" ? [value] : [];
    if (typeof step === "string") return isFields(value) ? at(own(value, step), rest) : [];
    // A list may have been reordered, so its item is known by its id, if it has one.
    const id = valueAt(step.item, "id");
    const isSame = (item: unknown): boolean =>
      id === undefined || String(valueAt(item, "id") as string) === String(id as string);
    return Array.isArray(value) ? value.filter(isSame).flatMap((item) => at(item, rest)) : [];
  };
  const [first, ...rest] = steps;
  const isWrapper =
    typeof first === "string" && rest.length > 0 && valueAt(record, first) === undefined;
  return isWrapper ? at(record, rest) : at(record, steps);
}

function misplaced(path: string, { fields, detect, id, isBuiltIn }: NameRule): ToolError {
  const places = isBuiltIn ? [id] : [...fields, ...(detect ? [`what ${detect} finds`] : [])];
  const way = isBuiltIn
    ? "lift the mask with `reveal`"
    : "add this argument's name to that rule's `field`";
  return new ToolError(
    "INVALID_ARGUMENTS",
    `The token in ${path} belongs to another field or record. Nothing was written or sent.`,
    {
      hint: `Pass it only as an argument for ${places.join(" or ")}, or leave it in the field that it was read from when you edit that record. The operator can ${way} in mcp.yaml.`,
    },
  );
}

export function invalidToken(path: string, isLasting: boolean): ToolError {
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
