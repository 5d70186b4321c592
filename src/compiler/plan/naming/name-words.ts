import type { ApiOperation } from "../../api/api.js";
import { words } from "../../../base/case.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { idWords, namingPath } from "../words/words.js";
import { singular } from "../../../base/singular.js";
import {
  isBoilerplate,
  isCrud,
  isNameVerb as isVerb,
  isSaidIn,
  namespacesIn,
  pathPartsOf,
  type PathPart,
  plainPath,
  withSingularEnd,
} from "./path-parts.js";

const METHOD_VERBS: Record<string, string> = { POST: "create", PUT: "update", PATCH: "patch" };

/** What Django, Laravel and their like end an id with, by method. */
const ENDINGS: Record<string, RegExp> = {
  GET: /(?<=[^a-z\d])(list|index|retrieve|read|show|get)$/i,
  POST: /(?<=[^a-z\d])(create|post)$|store$/i,
  PUT: /(?<=[^a-z\d])(bulk_)?(update|put)$/i,
  PATCH: /(?<=[^a-z\d])(bulk_)?(partial_)?(update|patch)$/i,
  DELETE: /(?<=[^a-z\d])(bulk_)?(delete|destroy)$|destroy$/i,
};

const isGenericVerb = (word: string): boolean => hasUse(word, "name.genericVerb");
const isVersion = (word = ""): boolean => /^v\d+$/.test(word);

/** The words of an operation's name, before clashes with other names are resolved: one verb and its subject, once. */
export function baseWords(operation: ApiOperation): string[] {
  const stated = fromSdkName(operation);
  const id = stated ?? idWords(withoutNamespaces(operation));
  // An operationId copied from another method must not hide that this one deletes.
  const misleads = operation.method === "DELETE" && hasUse(id[0], "name.notOfDelete");
  if (id.length === 0 || misleads) return fromPath(operation);
  return stated ?? fromEnding(operation, id) ?? fromId(operation, id);
}

/** Fern's `client.users.list()` is `list_users`. */
function fromSdkName(operation: ApiOperation): string[] | undefined {
  const { group = [], method = "" } = operation.curation?.sdkName ?? {};
  const [verb, ...rest] = words(method);
  const groups = group.map((name) => words(name).filter((word) => !isVersion(word)));
  const subject = once([...groups, rest]);
  if (verb === undefined || (subject.length === 0 && isGenericVerb(verb))) return undefined;
  const isAction = isVerb(verb) || (rest.length === 0 && operation.method !== "GET");
  if (!isAction) return once([...groups, [verb, ...rest]]);
  const namesOne = verb === "create" || (verb !== "list" && /\}\/?$/.test(operation.route));
  return [verb, ...(namesOne && rest.length === 0 ? withSingularEnd(subject) : subject)];
}

/** PHP's ids may start with a namespace. OData's repeat those of the path, and may end in a hash. */
function withoutNamespaces(operation: ApiOperation): ApiOperation {
  let operationId = operation.operationId?.replace(/^.*\\|(?<=\.\w+)-[\da-f]{4}$/g, "");
  for (const namespace of namespacesIn(operation))
    operationId = operationId?.replace(namespace, "");
  return operationId === operation.operationId ? operation : { ...operation, operationId };
}

/** An id such as `api_users_partial_update` or `users.store` only repeats the path, and adds an action. */
function fromEnding(operation: ApiOperation, id: string[]): string[] | undefined {
  const { operationId = "", method } = operation;
  const action = words(ENDINGS[method]?.exec(operationId.replace(/(_\d+)+$/, ""))?.[0] ?? "");
  const subject = id.slice(0, -action.length).filter((word) => !isBoilerplate(word));
  const path = words(plainPath(operation));
  const last = action.at(-1) ?? "";
  // In `wish_list` at `/wish-list`, the last word is the path's own.
  const isOwn = subject.length > 0 && isSaidIn(path, [last]) && !isSaidIn(subject, [last]);
  if (last !== id.at(-1) || isOwn || !isSaidIn(path, subject)) return undefined;
  const parts = pathPartsOf(operation).filter(({ words: own }) =>
    subject.length > 0 ? own.some((word) => isSaidIn(subject, [word])) : own.join() !== last,
  );
  return fromPath(operation, parts.length > 0 ? parts : pathPartsOf(operation), last);
}

function fromId(operation: ApiOperation, given: string[]): string[] {
  const rotated = [...given.slice(-1), ...given.slice(0, -1)];
  if ([given, rotated].some((each) => restatesRoute(operation, each))) return fromPath(operation);
  const id = withoutRepeats(withoutNoise(operation, given));
  if (id.length === 0) return fromPath(operation);
  // In `addPost` at `/posts`, the second verb is the subject.
  const nouns = pathPartsOf(operation).flatMap((part) => (part.isAction ? [] : part.words));
  const isVerbAt = (word: string, index: number): boolean =>
    index === 0 ? isVerb(word) : isGenericVerb(word) && !isSaidIn(nouns, [word]);
  if (!id.every((word, index) => isVerbAt(word, index) || hasUse(word, "name.genericNoun")))
    return id;

  const verbs = id.filter(isVerbAt);
  const details = id.filter(
    (word) => !verbs.includes(word) && !/^(one|index|item|handler?)$/.test(word),
  );
  const subject = pathPartsOf(operation)
    .map(({ words: own, isAction }) =>
      // As in `/exports/{id}`, a word that may be a verb is then the subject.
      !isAction && own.length === 1 && !isSaidIn(id, own) && isVerb(own[0])
        ? own
        : own.filter((word) => !id.includes(word) && !isGenericVerb(word)),
    )
    .findLast((segment) => segment.length > 0);
  const verb = verbs.length > 0 ? verbs : [methodVerb(operation)];
  const [before, after] = details[0] === "all" ? [["all"], details.slice(1)] : [[], details];
  return [...verb, ...before, ...(subject ?? []), ...after];
}

/** Whether a tool made the id of the method and the path, as in `getApiV1UsersId`. `getUsers` needs no change. */
function restatesRoute(operation: ApiOperation, [verb, ...rest]: string[]): boolean {
  const path = plainPath(operation);
  const letters = (list: string[]): string =>
    list.filter((word) => !isBoilerplate(word) && word !== "by").join("");
  const [whole, fixed] = [path, path.replace(/\{[^}]*\}/g, " ")].map((it) => letters(words(it)));
  if (verb !== operation.method.toLowerCase() || ![whole, fixed].includes(letters(rest)))
    return false;
  const hasParameters = letters(rest) !== fixed && !rest.includes("by");
  const hasPrefix = isVersion(rest[0]) || (rest[0] === "api" && /\bapi\//i.test(path));
  return verb === "post" || hasParameters || hasPrefix;
}

/** Takes out the route that FastAPI appends, `api_v1`, and the articles of a summary that Scribe made an id. */
function withoutNoise(operation: ApiOperation, id: string[]): string[] {
  const path = words(plainPath(operation));
  const route = [...path, operation.method.toLowerCase()];
  // The route may since have moved, and then only its end is the same.
  const same =
    route.length - 1 - route.findLastIndex((word, at) => word !== id.at(at - route.length));
  const { operationId = "" } = operation;
  const hasRoute =
    /_[a-z]+$/.test(operationId) && (same === route.length || operationId.includes("__"));
  const own = id.slice(0, id.length - (hasRoute ? same : 0)).filter((word, index, all) => {
    const isPrefix =
      isBoilerplate(word) && all.slice(0, index + 2).every((it, at) => it === path[at]);
    const isPair = (at: number): boolean => all[at] === "api" && isVersion(all[at + 1]);
    return !isPrefix && !isPair(index) && !isPair(index - 1);
  });
  const plain = own.filter((word) => !/^(a|an|the)$/.test(word));
  const isSentence =
    plain.length < own.length && id.join("") === words(operation.summary ?? "").join("");
  if (!isSentence) return own;
  // A stock comment, such as "Display the specified resource", names no subject.
  const hasSubject = plain.slice(1).some((word) => !isVerb(word) && isSaidIn(path, [word]));
  return hasSubject && plain[0] !== "handle" ? plain : [];
}

/** Takes out a category that the rest says again, a word that comes twice running, and the verb at the end. */
function withoutRepeats(id: string[]): string[] {
  const start = Math.max(id.findIndex(isVerb), 0);
  const own = isSaidIn(id.slice(start), id.slice(0, start)) ? id.slice(start) : id;
  return own.filter((word, index) => {
    if (index === own.length - 1) return index < 2 || word !== own[0] || !isCrud(word);
    const isDouble = /^\D/.test(word) && isSaidIn([word], own.slice(index + 1, index + 2));
    return !isDouble || isVerb(word) || (index === 0 && !own.some(isVerb));
  });
}

/** Joins groups of words, leaving out each group that later ones say again. */
function once(groups: string[][]): string[] {
  return groups.filter((group, index) => !isSaidIn(groups.slice(index + 1).flat(), group)).flat();
}

export function methodVerb({ method }: ApiOperation): string {
  return METHOD_VERBS[method] ?? method.toLowerCase();
}

export function pathParameters(operation: ApiOperation): string[] {
  return [...namingPath(operation).matchAll(/\{([^}]*)\}/g)].map(([, name = ""]) => name);
}

/** `stated` is the action that the id ends with. */
function fromPath(
  operation: ApiOperation,
  parts: PathPart[] = pathPartsOf(operation),
  stated?: string,
): string[] {
  const { method } = operation;
  const groups = parts.map((part) => part.words);
  const own = groups.at(-1) ?? [];
  // The verb starts the last segment or, as in `/account-create`, ends it.
  const ends = method !== "GET" && isCrud(own.at(-1));
  const at = parts.at(-1)?.isAction ? 0 : ends ? own.length - 1 : -1;
  const action = own[at];
  const undoes = method === "DELETE" && !/^(delete|del|remove|destroy)$/.test(action ?? "");
  if (action !== undefined && !undoes) {
    const subject = once([...groups.slice(0, -1), own.toSpliced(at, 1)]);
    return [action === "update" && method === "PATCH" ? "patch" : action, ...subject];
  }

  const nouns = groups.length > 0 ? once(groups) : ["root"];
  const last = nouns.at(-1) ?? "";
  const isCollection = singular(last) !== last;
  if (method === "GET" && (isCollection || stated === "list" || stated === "index"))
    return ["list", ...(last === "list" && nouns.length > 1 ? nouns.slice(0, -1) : nouns)];
  if (method !== "POST") return [methodVerb(operation), ...nouns];
  const key = /s\/\{(\w+)\}\/?$/.exec(operation.route)?.[1];
  if (key && isSaidIn([...nouns, "id"], words(key))) return ["update", ...nouns];
  // Django calls every POST `create`, also one that acts on a record, as `/orders/{id}/ship` does.
  const creates = stated !== undefined && !/\}\/[^/]+\/?$/.test(operation.route);
  if (isCollection || creates || last === "post") return ["create", ...withSingularEnd(nouns)];
  const isStore = last === "store" && nouns.at(-2)?.endsWith("s");
  return isStore ? ["create", ...withSingularEnd(nouns.slice(0, -1))] : ["post", ...nouns];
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
