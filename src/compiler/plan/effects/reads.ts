import { type ApiOperation, explainEvidence } from "../../api/api.js";
import { routePathOf } from "../../api/selector.js";
import { words } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import { chineseFor, hasUse } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import { isSafeMethod } from "../../../wire/apis.js";
import { type Inference, inferred } from "../inference.js";
import { idWords, pathWords, segments } from "../words/words.js";
import { actsOf, isCallback } from "./acts.js";

const CHINESE_WRITE = new RegExp(
  `^(?:批量|一键)?${chineseFor("effect.write")}(?!.*${chineseFor("effect.viewOfChange")})`,
);
const CHINESE_ACT = new RegExp(chineseFor("effect.act"));
const CHINESE_VIEW = new RegExp(chineseFor("effect.view"));
/** A summary that starts with a verb of deletion or, in Chinese, ends with one. */
const SUMMARY_DELETES =
  /^(?:(?:bulk|batch|permanently) )?(?:delete|remove|destroy|purge|wipe|erase)s?\b|^(?:批量|一键|永久|彻底|物理|逻辑|(?:根据|通过).{1,12}?)?(?:删除|移除|清空|销毁)(?!.*(?:列表|历史|查询|统计|页面|校验|检查|[前后]))|(?<![否能可已未被销消复])(?:删除|清空|销毁)(?:接口)?$/i;

/**
 * Whether an operation only reads. Any sign makes a GET a write. Only its source shows that a POST
 * reads, since a name says nothing of all that a call reaches.
 */
export const onlyReads = memoize((operation: ApiOperation): Inference => {
  const { method, evidence, curation } = operation;
  const isSafe = isSafeMethod(method);
  const { readOnly, destructive } = curation?.settings ?? {};
  if (!isSafe && method !== "POST") return inferred("no", "spec", `it is a ${method}`);
  if (readOnly === false || destructive === true)
    return inferred("no", "spec", "its hints say that it changes something");
  if (namesWrite(operation))
    return inferred("no", "words", "its name or summary says that it changes something");
  if (evidence?.effect === "write") return inferred("no", "source", explainEvidence(evidence));
  if (isCallback(operation)) return inferred("no", "words", "it is a callback");

  const act = actNamed(operation);
  // A POST that signs someone in or pays may do so with no call that the source shows.
  if (evidence?.effect === "read" && (isSafe || !(act ?? issuesCode(operation))))
    return inferred("yes", "source", explainEvidence(evidence));
  if (act) return inferred("no", "words", `"${act}" names a change`);
  if (!isSafe) {
    return evidence?.effect === "unknown"
      ? inferred("unknown", "source", `it is a POST, and ${explainEvidence(evidence)}`)
      : inferred("unknown", "spec", "it is a POST");
  }
  if (hasViewWord(operation) || endsInPlural(operation))
    return inferred("yes", "words", `it is a ${method}, named as a read`);
  // Neither its name nor its source vouches for it.
  if (evidence?.because === "unknown-call")
    return inferred(
      "unknown",
      "source",
      `it is not named as a read, and ${explainEvidence(evidence)}`,
    );
  const chosen = chosenWrite(operation);
  return chosen === undefined
    ? inferred("yes", "spec", `it is a ${method}, with no other sign either way`)
    : inferred("no", "spec", `its arguments can choose "${chosen}"`);
});

/** Whether only its method, or only its name, suggests a read. The owner should say which it is. */
export function isDoubtfulRead(operation: ApiOperation): boolean {
  const { answer, evidence } = onlyReads(operation);
  if (answer !== "unknown") return answer === "yes" && evidence.from === "spec";
  const verbs = actsOf(operation).flatMap(({ verb }) => verb ?? []);
  return operation.reply.status === 200 && verbs.every((verb) => hasUse(verb, "act.query"));
}

export function namesWrite(operation: ApiOperation): boolean {
  const named = [...idWords(operation), ...(segments(operation).at(-1) ?? [])];
  const summary = operation.summary ?? "";
  // Chinese codebases often say what a GET does in its summary alone.
  const isSaid = CHINESE_WRITE.test(summary) || SUMMARY_DELETES.test(summary);
  return leadsWithWrite(operation) || (isSaid && !named.some((it) => hasUse(it, "effect.read")));
}

function leadsWithWrite(operation: ApiOperation): boolean {
  const parts = segments(operation);
  const last = parts.at(-1) ?? [];
  const isPlain = (segment: string[]): boolean =>
    segment.length === 1 && hasUse(segment[0], "effect.plainWrite");
  if (isPlain(last)) return true;
  // A name can overrule a word that may be a noun: `GET /builds/{id}/run` named getRun is a read.
  const verb =
    verbOf(idWords(operation)) ??
    (endsInPlural(operation) && last.length === 1 ? undefined : verbOf(last));
  return verb === undefined ? parts.some(isPlain) : !hasUse(verb, "effect.read");
}

/** The verb among a name's first three words. After the first, a verb that may be a noun is ignored. */
function verbOf(name: string[]): string | undefined {
  return name
    .slice(0, 3)
    .find(
      (word, index) =>
        hasUse(word, "effect.read", "effect.plainWrite") ||
        (index === 0 ? hasUse(word, "effect.write") : /^(?:add|create|save)$/.test(word)),
    );
}

/** The term of finance or care that makes it an act, as 日结 or `surrender` does. */
function actNamed(operation: ApiOperation): string | undefined {
  if (hasViewWord(operation)) return undefined;
  const [id, last] = [idWords(operation), lastSegment(operation)];
  const summary = operation.summary ?? "";
  const lastWritten = routePathOf(operation.route)
    .split("/")
    .findLast((part) => !part.startsWith("{"));
  const opening = /^[a-z]+/i.exec(summary)?.[0].toLowerCase();
  return (
    CHINESE_ACT.exec(`${summary} ${lastWritten}`)?.[0] ??
    [id[0], id.at(-1), last[0], last.at(-1), opening].find((word) => hasUse(word, "effect.act")) ??
    (id.length === 1 && hasUse(id[0], "effect.actAlone") ? id[0] : undefined)
  );
}

/** The change that `GET /api?action=delete` can be asked for. */
function chosenWrite({ parameters }: ApiOperation): string | undefined {
  return parameters
    .filter(({ name }) => hasUse(words(name).at(-1), "act.chooser"))
    .flatMap(({ schema }) => (schema.kind === "enum" ? schema.values.map(String) : []))
    .find((value) => hasUse(words(value)[0], "effect.plainWrite", "effect.write"));
}

/** Whether it hands out something such as a captcha, which the service must then remember. */
function issuesCode(operation: ApiOperation): boolean {
  return [...idWords(operation), ...pathWords(operation)].some((it) => hasUse(it, "effect.issued"));
}

/** `/refunds/{id}` names a record, and `/refund/{id}` may name an act. */
function endsInPlural(operation: ApiOperation): boolean {
  const noun = lastSegment(operation).at(-1) ?? "";
  return singular(noun) !== noun;
}

function hasViewWord(operation: ApiOperation): boolean {
  const summary = operation.summary ?? "";
  const named = [
    ...idWords(operation),
    ...(segments(operation).at(-1) ?? []),
    ...words(summary).slice(0, 3),
  ];
  const isView = (word: string): boolean => hasUse(word, "effect.read", "effect.view");
  return named.some((word) => isView(word) || isView(singular(word))) || CHINESE_VIEW.test(summary);
}

/** The words of the last path segment that is not a parameter, as they are written. */
function lastSegment({ route }: ApiOperation): string[] {
  const parts = routePathOf(route)
    .split("/")
    .map((part) => words(part.replace(/\{[^}]*\}/g, " ")));
  return parts.findLast((part) => part.length > 0) ?? [];
}
