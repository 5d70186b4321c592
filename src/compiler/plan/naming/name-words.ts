import type { ApiOperation } from "../../api/api.js";
import { ACTION_VERBS, GENERIC_NOUNS, GENERIC_VERBS } from "./vocabulary.js";
import { idWords, namingPath, segments } from "../words/words.js";
import { singular } from "../../../base/singular.js";

const METHOD_VERBS: Record<string, string> = { POST: "create", PUT: "update", PATCH: "patch" };

/** The words of an operation's name, before clashes with other names are resolved. */
export function baseWords(operation: ApiOperation): string[] {
  const id = idWords(operation);
  // An operationId copied from another method must not hide that this one deletes.
  const misleads =
    operation.method === "DELETE" && /^(get|list|find|add|create|save|update)$/.test(id[0] ?? "");
  if (id.length === 0 || misleads) return fromPath(operation);
  if (!id.every((word) => GENERIC_VERBS.has(word) || GENERIC_NOUNS.has(word))) return id;

  const verbs = id.filter((word) => GENERIC_VERBS.has(word));
  const details = id.filter(
    (word) => !GENERIC_VERBS.has(word) && !/^(one|index|item|handler?)$/.test(word),
  );
  const subject = segments(operation)
    .map((segment) => segment.filter((word) => !id.includes(word) && !GENERIC_VERBS.has(word)))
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
  const isAction = GENERIC_VERBS.has(lead) || ACTION_VERBS.has(lead);
  const undoes = operation.method === "DELETE" && !/^(delete|del|remove)$/.test(lead);
  if (isAction && !undoes) return [lead, ...parts.slice(0, -1).flat(), ...rest];

  const nouns = parts.length > 0 ? parts.flat() : ["root"];
  const last = nouns.at(-1) ?? "";
  const isCollection = singular(last) !== last;
  if (isCollection && operation.method === "GET") return ["list", ...nouns];
  if (operation.method !== "POST") return [methodVerb(operation), ...nouns];
  return isCollection ? ["create", ...nouns.slice(0, -1), singular(last)] : ["post", ...nouns];
}
