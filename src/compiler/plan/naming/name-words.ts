import type { ApiOperation } from "../../api/api.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { idWords, namingPath, segments } from "../words/words.js";
import { singular } from "../../../base/singular.js";

const METHOD_VERBS: Record<string, string> = { POST: "create", PUT: "update", PATCH: "patch" };

const isGenericVerb = (word: string): boolean => hasUse(word, "name.genericVerb");
const isVerb = (word: string): boolean => hasUse(word, "name.genericVerb", "name.action");

/** The words of an operation's name, before clashes with other names are resolved. */
export function baseWords(operation: ApiOperation): string[] {
  const id = idWords(operation);
  // An operationId copied from another method must not hide that this one deletes.
  const misleads = operation.method === "DELETE" && hasUse(id[0], "name.notOfDelete");
  if (id.length === 0 || misleads) return fromPath(operation);
  if (!id.every((word) => hasUse(word, "name.genericVerb", "name.genericNoun"))) return id;

  const verbs = id.filter(isGenericVerb);
  const details = id.filter(
    (word) => !isGenericVerb(word) && !/^(one|index|item|handler?)$/.test(word),
  );
  const subject = segments(operation)
    .map((segment) => segment.filter((word) => !id.includes(word) && !isGenericVerb(word)))
    .findLast((segment) => segment.length > 0);
  const verb = verbs.length > 0 ? verbs : [methodVerb(operation)];
  const [before, after] = details[0] === "all" ? [["all"], details.slice(1)] : [[], details];
  return [...verb, ...before, ...(subject ?? []), ...after];
}

export function methodVerb({ method }: ApiOperation): string {
  return METHOD_VERBS[method] ?? method.toLowerCase();
}

export function pathParameters(operation: ApiOperation): string[] {
  return [...namingPath(operation).matchAll(/\{([^}]*)\}/g)].map(([, name = ""]) => name);
}

function fromPath(operation: ApiOperation): string[] {
  const parts = segments(operation);
  const [lead = "", ...rest] = parts.at(-1) ?? [];
  const isAction = isVerb(lead);
  const undoes = operation.method === "DELETE" && !/^(delete|del|remove)$/.test(lead);
  if (isAction && !undoes) return [lead, ...parts.slice(0, -1).flat(), ...rest];

  const nouns = parts.length > 0 ? parts.flat() : ["root"];
  const last = nouns.at(-1) ?? "";
  const isCollection = singular(last) !== last;
  if (isCollection && operation.method === "GET") return ["list", ...nouns];
  if (operation.method !== "POST") return [methodVerb(operation), ...nouns];
  return isCollection ? ["create", ...nouns.slice(0, -1), singular(last)] : ["post", ...nouns];
}

/** The words that start every one of these operations' names, and that all of them can spare. */
export function sharedPrefix(operations: ApiOperation[]): string[] {
  const names = operations.map(baseWords);
  const [first = []] = names;
  const end = first.findIndex(
    (word, index) => isVerb(word) || names.some((name) => name[index] !== word),
  );
  for (let length = end; length > 0; length--) {
    const prefix = first.slice(0, length);
    if (names.every((name) => withoutPrefix(name, prefix) !== name)) return prefix;
  }
  return [];
}

/** The name itself, unless it has the prefix and a verb and a noun after it. */
export function withoutPrefix(name: string[], prefix: string[]): string[] {
  const rest = name.slice(prefix.length);
  const hasNoun = rest.some(
    (word, index) => index !== rest.findIndex(isVerb) && !hasUse(word, "name.filler"),
  );
  const canSpare = rest.some(isVerb) && hasNoun && /^[a-z]/.test(rest[0] ?? "");
  return canSpare && prefix.every((word, index) => name[index] === word) ? rest : name;
}
