import type { ApiOperation } from "../../api/api.js";
import { pathOf } from "../../api/selector.js";
import { words } from "../../text/case.js";
import { memoize } from "../../text/memoize.js";
import { singular } from "../../text/plural.js";
import { glossed } from "../words/glossary.js";
import { GENERIC_NOUNS, GENERIC_VERBS, isNoise, READ_VERBS, WRITE_VERBS } from "./vocabulary.js";

const METHOD_VERBS: Record<string, string> = { POST: "create", PUT: "update", PATCH: "patch" };

/** The words of an operation's name, before its neighbours are taken into account. */
export function baseWords(operation: ApiOperation): string[] {
  const id = idWords(operation);
  // A name copied from a neighbour must not hide that this one deletes.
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

/** The operationId's words, less what generators add to it. None when it means nothing. */
export const idWords = memoize(({ operationId = "", method, route }: ApiOperation): string[] => {
  const fastApiSuffix = `${pathOf(route).replace(/\W/g, "_")}_${method.toLowerCase()}`;
  const id = (
    operationId.endsWith(fastApiSuffix) ? operationId.slice(0, -fastApiSuffix.length) : operationId
  )
    .replace(/(_\d+)+$/, "")
    .replace(/Using(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE)(_?\d+)?$/, "");
  const isOpaque =
    /^[\da-f-]{16,}$/i.test(id) ||
    /^(op|operation|method|api|endpoint|path|id)?[-_]?\d+$/i.test(id);
  const isForeign = /[^\p{Script=Latin}\P{L}]/u.test(id);
  const isSpringDataRest = /^\w+(Resource|Reference(Id)?|Search)-\w+-[a-z]+$/.test(id);
  return isOpaque || isForeign || isSpringDataRest
    ? []
    : words(id).filter((word) => word !== "controller");
});

export function methodVerb({ method }: ApiOperation): string {
  return METHOD_VERBS[method] ?? method.toLowerCase();
}

/** Every word of the path outside its parameters. */
export const pathWords = memoize(({ route }: ApiOperation): string[] => {
  return words(
    glossed(pathOf(route))
      .replace(/\{[^}]*\}/g, " ")
      .replaceAll("*", " any "),
  );
});

export function pathParameters({ route }: ApiOperation): string[] {
  return [...route.matchAll(/\{([^}]*)\}/g)].map(([, name = ""]) => name);
}

/** The words of each telling segment. One that a parameter follows names one item, so it is singular. */
export const segments = memoize(({ route }: ApiOperation): string[][] => {
  const parts = glossed(pathOf(route)).split("/");
  return parts
    .map((part, index) => {
      const own = words(part.replace(/\{[^}]*\}/g, " ")).filter((word) => !isNoise(word));
      const namesOne = parts[index + 1]?.startsWith("{");
      return own.map((word, at) => (namesOne && at === own.length - 1 ? singular(word) : word));
    })
    .filter((segment) => segment.length > 0);
});

function fromPath(operation: ApiOperation): string[] {
  const parts = segments(operation);
  const [lead = "", ...rest] = parts.at(-1) ?? [];
  const isAction = READ_VERBS.has(lead) || WRITE_VERBS.has(lead) || GENERIC_VERBS.has(lead);
  const undoes = operation.method === "DELETE" && !/^(delete|del|remove)$/.test(lead);
  if (isAction && !undoes) return [lead, ...parts.slice(0, -1).flat(), ...rest];

  const nouns = parts.length > 0 ? parts.flat() : ["root"];
  const last = nouns.at(-1) ?? "";
  const isCollection = singular(last) !== last;
  if (isCollection && operation.method === "GET") return ["list", ...nouns];
  if (operation.method !== "POST") return [methodVerb(operation), ...nouns];
  return isCollection ? ["create", ...nouns.slice(0, -1), singular(last)] : ["post", ...nouns];
}
