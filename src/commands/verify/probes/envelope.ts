import { defined } from "../../../base/json.js";
import { printFlow } from "../../../compiler/manifest/edit/manifest-text.js";
import { apiPath } from "../../../compiler/manifest/manifest.js";
import type { Envelope } from "../../../contract/api-settings.js";
import { apiIn } from "../../../wire/apis.js";
import { saysSuccess } from "../../../wire/envelope-fields.js";
import { type ToolAnswer, isEnvelopeCode } from "../answer.js";
import { isGuessed, type Run, Wrapper } from "../run.js";
import { absentValue, type Specimen, withArgument } from "../values.js";

const MOST_FAILURES = 2;

/** Tries what a success and a failure look like inside a 200. `calls` are the sweep's, to one API. */
export async function probeEnvelope(
  run: Run,
  api: string | undefined,
  calls: Specimen[],
): Promise<void> {
  const planned = apiIn(run.project.server, api)?.envelope;
  if (planned === false) return;
  const seen = run.wrapperOf(api).envelope;
  const count = (test: (answer: ToolAnswer) => unknown): number =>
    new Set(calls.filter(({ answer }) => test(answer)).map(({ tool }) => tool)).size;
  const known = planned?.success.map(String) ?? [];
  const news = seen?.success.filter((code) => !known.includes(String(code))) ?? [];
  const isRefused = ({ error }: ToolAnswer): boolean =>
    news.some((code) => code === error?.details?.code);
  const shows =
    seen &&
    `A success has ${seen.field} ${seen.success.map((code) => JSON.stringify(code)).join(" or ")}`;

  if (planned && !planned.detected) {
    if (seen && count(isRefused) > count(({ ok }) => ok))
      return report(run, api, seen, `${shows}, which the stated envelope takes for a failure.`);
    const left = new Wrapper(undefined);
    for (const { tool, answer } of calls)
      if (answer.ok && answer.value) left.observe(tool.name, answer.value);
    const { envelope } = left;
    if (
      envelope?.data &&
      envelope.success.length > 0 &&
      envelope.field !== planned.field &&
      !isGuessed(envelope)
    )
      report(
        run,
        api,
        envelope,
        `Replies have their code in ${envelope.field}, and not in ${planned.field}.`,
      );
    return;
  }
  if (!seen || seen.success.length === 0) return;
  if (known.length > 0 && news.length > 0)
    return report(run, api, seen, `${shows}, which the spec does not list.`);

  const absent = await askForAbsent(run, calls);
  const failures = [...calls.map(({ answer }) => answer), ...absent];
  // It has a value because the server passed it on as a result.
  const unnoticed = failures.find(({ ok, value }) => !ok && value !== undefined);
  if (unnoticed) {
    const code = unnoticed.error?.details?.code;
    const other = isEnvelopeCode(code) ? `, such as ${JSON.stringify(code)},` : "";
    return report(
      run,
      api,
      seen,
      `${shows}. A reply with another${other} is a failure inside a 200, and reaches the model as a result.`,
    );
  }
  if (isGuessed(seen)) return;
  if (known.length > 0 || seen.success.every((code) => code === true || saysSuccess(code))) return;
  const failsByStatus =
    absent.length > 0 &&
    absent.every(({ error }) => (error?.status ?? 0) >= 400) &&
    !failures.some(({ error }) => error?.status === 200);
  const message = `${shows}, which the server does not know. A failure inside a 200 could reach the model as a result.`;
  report(run, api, seen, message, failsByStatus);
}

/** The replies to asking for records that do not exist. */
async function askForAbsent(run: Run, calls: Specimen[]): Promise<ToolAnswer[]> {
  const answers = new Map<string, ToolAnswer>();
  for (const { tool, args, answer } of calls) {
    const leaf = run.values.leaves(tool).findLast(({ required }) => required);
    const value = leaf && absentValue(leaf, run.project.server.schemas);
    if (!answer.ok || !leaf || value === undefined || answers.has(tool.name)) continue;
    answers.set(tool.name, await run.call(tool, withArgument(args, leaf.path, value)));
    if (answers.size === MOST_FAILURES) break;
  }
  return [...answers.values()];
}

function report(
  run: Run,
  api: string | undefined,
  seen: Envelope,
  message: string,
  isNote = false,
): void {
  const { manifest, server } = run.project;
  const { field, success, code, message: text, data, ignore } = seen;
  if (!success.every(isEnvelopeCode)) return;
  const value = defined({ field, success, code, message: text, data, ignore });
  const path = [...apiPath(api), "envelope"];
  const stated = apiIn(manifest, api)?.envelope;
  // A stated envelope is taken off replies, and these were written for the whole reply.
  const readers = [...server.tools, ...server.resources, ...server.prompts, server.code ?? []]
    .flat()
    .filter(
      ({ name, handler, operation }) =>
        [operation, ...(handler?.uses ?? [])].some((each) => each && each.source.api === api) &&
        (handler ||
          operation?.data.select ||
          manifest.tools[name]?.paging ||
          name in manifest.prompts),
    );
  const breaks = stated === undefined && readers[0];
  const caveat = breaks
    ? ` That takes it off replies, so adapt what reads them, such as ${breaks.name}.`
    : "";
  run.report({
    code: "envelope",
    field,
    message: api ? `${api}: ${message}` : message,
    fix: `Set ${path.join(".")} in mcp.yaml to ${printFlow(value)}.${caveat}`,
    // A preset also says how to sign in and to write dates.
    mends: breaks || typeof stated === "string" ? undefined : [{ path, value }],
    unblocks: true,
    isNote,
  });
}
