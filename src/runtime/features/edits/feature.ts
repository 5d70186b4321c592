import { type Stored, keyValues, readRecord, foreignKey } from "../../core/stored-record.js";
import { reworded, ToolError } from "../../../base/errors.js";
import { type Fields, isFields, own, valueAt } from "../../../base/fields.js";
import type { Notes } from "../../../contract/notes.js";
import type { Edit, RecordRead } from "../../../contract/operation.js";
import { routeOf } from "../../../wire/apis.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { ANY_FIELD, givenRecord, mergeRecord, withRecord } from "../../../wire/request/merge.js";
import { jsonText, scalarText } from "../../../wire/request/text.js";
import type { CallState, ApiRequest, Send } from "../../core/call.js";
import type { PageText } from "../../base/page.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { shrink } from "../../shape/shrink.js";
import type { Reply } from "../../upstream/types.js";
import { type Echo, echoesOf } from "../../core/validate.js";
import { changesOf, echoesThatDiffer, editNote } from "./changes.js";

const MAX_SHOWN_CHARACTERS = 3000;

/** What an update would do, by the record as it was just read. */
interface Preview {
  /** Absent when there is no read, or no record yet. */
  stored?: Stored;
  isNew: boolean;
  /** The fields that may be emptied. */
  lost: string[];
  before: Fields;
  after: Fields;
}

/** What was learned of a call before it ran. */
interface Reviewed {
  preview?: Preview;
  /** The number of updates that had ended when the record was read. */
  at: number;
  /** The lines of the question, once the user is asked. */
  shown?: PageText[];
  echoes: Echo[];
}

/** Makes an update change only what it names: it reads the record, merges, writes and reads again. */
export function edits(host: FeatureHost): Feature {
  const reviewed = new WeakMap<CallState, Reviewed>();
  const queues = new Map<string, Promise<unknown>>();
  let ended = 0;

  /** Runs the updates of one record one after another. Otherwise the later would undo the earlier. */
  async function inTurn(record: string, update: () => Promise<Reply>): Promise<Reply> {
    const run = (): Promise<Reply> => update().finally(() => ended++);
    const turn = (queues.get(record) ?? Promise.resolve()).then(run, run);
    queues.set(record, turn);
    return turn.finally(() => queues.get(record) === turn && queues.delete(record));
  }

  /** The preview to write by. After a question it is made anew, and must match what the user saw. */
  async function settle(request: ApiRequest, edit: Edit): Promise<Preview> {
    const { preview: earlier, at, shown } = reviewed.get(request.call) ?? {};
    // A handler may send other arguments than those that were reviewed.
    const isDirect = request.wanted !== undefined;
    if (earlier && isDirect && !shown && at === ended) return earlier;
    const preview = await previewOf(host, request, edit);
    const agreed = shown ? earlier : undefined;
    if (agreed && isDirect && basisOf(agreed) !== basisOf(preview)) {
      throw new ToolError("CONFLICT", "The record changed after the user was asked.", {
        hint: "Nothing was written. Call again if the change is still right, and the user will be asked anew.",
      });
    }
    if (preview.lost.some((path) => !agreed?.lost.includes(path)))
      throw lossError(request, preview);
    return preview;
  }

  return {
    async review(request) {
      const { call, operation, wanted } = request;
      const { edit } = operation;
      const state: Reviewed = { at: ended, echoes: echoesOf(request.args) };
      if (edit ?? operation.readOnlyFields) reviewed.set(call, state);
      if (!edit) return undefined;
      const look = async (): Promise<void> => {
        // A handler may mend its arguments, so their faults are left to its own request.
        state.preview ??= await previewOf(host, request, edit).catch((error: unknown) =>
          wanted ? Promise.reject(error) : undefined,
        );
      };
      if (mayLose(edit, givenRecord(operation, request.args))) await look();
      return {
        refusal: state.preview?.lost.length ? lossError(request, state.preview) : undefined,
        async describe() {
          await look();
          return (state.shown = state.preview ? describe(call, edit, state.preview) : []);
        },
        // A token differs from call to call, although its value does not.
        basis: () => JSON.stringify(state.shown).replaceAll(/mtk_[\w-]+/g, ""),
      };
    },

    async send(request, next) {
      const { edit } = request.operation;
      const echoes = (request.wanted && reviewed.get(request.call)?.echoes) ?? [];
      if (!edit) return noted(await next(request), echoes);
      const update = async (): Promise<Reply> =>
        write(host, request, edit, await settle(request, edit), echoes, next);
      if (!edit.read) return update();
      const keys = Object.values(keyValues(host, request, edit.arguments)).map(scalarText);
      // A read that takes no argument gives each caller a record of their own.
      const owner = edit.arguments ? "" : request.call.identity.caller.id;
      return inTurn(JSON.stringify([routeOf(edit.read), keys, owner]), update);
    },
  };
}

/** Whether the call leaves out something that the write would empty. */
function mayLose({ resets }: Edit, given: unknown): boolean {
  return (
    isFields(given) &&
    (resets?.some((name) => own(given, name) === undefined || isFields(given[name])) ?? true)
  );
}

async function previewOf(host: FeatureHost, request: ApiRequest, edit: Edit): Promise<Preview> {
  const { operation, args } = request;
  const given = givenRecord(operation, args);
  const lacks = (path?: string): boolean => path !== undefined && valueAt(args, path) == null;
  const [hasNoId, isNeeded] = [lacks(edit.idArgument), mayLose(edit, given)];
  if (!hasNoId && isNeeded && lacks(edit.innerKey))
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `The call needs ${edit.innerKey}, to find the record.`,
    );
  const isUnread = hasNoId || lacks(edit.innerKey);
  const stored = isUnread ? undefined : await storedFor(host, request, edit, isNeeded);
  const isNew = hasNoId || (edit.read !== undefined && !stored);
  const { lost } = mergeRecord(edit, given, stored?.record);
  const changes = changesOf(edit, stored?.record ?? {}, isFields(given) ? given : {});
  return { stored, isNew, lost: isNew ? [] : lost, ...changes };
}

/** Undefined when the write creates the record, or does not need it and it cannot be read. */
async function storedFor(
  host: FeatureHost,
  request: ApiRequest,
  edit: Edit,
  isNeeded: boolean,
): Promise<Stored | undefined> {
  if (!hasRead(edit)) return undefined;
  const route = routeOf(edit.read);
  let stored: Stored;
  try {
    stored = await readRecord(host, request, edit);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const isMissing =
      edit.creates === "put" ? error.status === 404 : edit.creates && error.code === "NOT_FOUND";
    if (isMissing || !isNeeded) return undefined;
    const said = `Nothing was written, because reading the record with ${route} failed.`;
    throw reworded(error, { hint: error.hint ? `${said} ${error.hint}` : said });
  }
  const { record } = stored;
  const wanted = keyValues(host, request, edit.identity);
  // `GET /me` is not asked for the id that the write names, so its record must show that id.
  const isUnproved = (name: string): boolean =>
    isNeeded && !edit.arguments && own(record, name) == null;
  const field = foreignKey(record, wanted) ?? Object.keys(wanted).find(isUnproved);
  if (field === undefined) return stored;
  const message = `${route} gave a record with ${record[field] == null ? "no" : "another"} ${field}, so it may not be the one to be written.`;
  throw new ToolError("CONFLICT", message, {
    hint: `Nothing was written. If this tool edits only the caller's own record, leave ${field} out or use another tool.`,
  });
}

function hasRead(edit: Edit): edit is Edit & RecordRead {
  return edit.read !== undefined;
}

async function write(
  host: FeatureHost,
  request: ApiRequest,
  edit: Edit,
  { stored }: Preview,
  echoes: Echo[],
  next: Send,
): Promise<Reply> {
  const fills = edit.resets?.length !== 0;
  const etag = fills && edit.ifMatch !== false ? stored?.etag : undefined;
  let given: unknown;
  const reply = await next({
    ...request,
    args: await request.call.masking.restoreInto(request.args, stored?.record),
    reshape(shape, wire) {
      given = givenRecord(shape, wire);
      return stored && fills
        ? withRecord(shape, mergeRecord(edit, given, stored.record).record)
        : shape;
    },
    adjust({ headers }) {
      if (etag !== undefined) headers["if-match"] ??= etag;
    },
  }).catch((error: unknown) =>
    Promise.reject(etag === undefined ? error : conditionFailure(error, etag)),
  );

  if (!hasRead(edit) || !isFields(given) || !(stored ?? edit.creates === "put"))
    return noted(reply, echoes);
  // The write has been made, so a read that fails now changes nothing in its result.
  const again = await readRecord(host, request, edit).catch(() => undefined);
  const note = again && editNote(edit, given, stored?.record ?? again.record, again.record);
  const records = [stored, again].flatMap((each) => (each ? [each.record] : []));
  return noted(reply, echoes, records, note);
}

/** Adds the note on an edit. Where no record was read, the write's own reply may show it. */
function noted(reply: Reply, echoes: Echo[], records: Fields[] = [], note?: Notes["_edit"]): Reply {
  const ignored = echoesThatDiffer(
    echoes,
    records,
    reply.kind === "json" ? reply.value : undefined,
  );
  const notApplied = [...new Set([...(note?.notApplied ?? []), ...ignored])];
  const _edit = notApplied.length > 0 ? { ...note, notApplied } : note;
  return _edit ? { ...reply, notes: { ...reply.notes, _edit: plain(_edit) } } : reply;
}

/** Explains a failure that the `If-Match` made from the record's ETag has caused. */
function conditionFailure(error: unknown, etag: string): unknown {
  if (!(error instanceof ToolError)) return error;
  const advice = "the operator can set mergeFrom.ifMatch to false.";
  if (error.status === 400 && /conditional|if-match/i.test(error.message))
    return reworded(error, {
      hint: `Nothing was written. This API does not take If-Match, and ${advice}`,
    });
  if (error.status !== 412) return error;
  const weak = etag.startsWith("W/")
    ? ` If every call fails so, the API does not take its own weak ETags, and ${advice}`
    : "";
  return new ToolError("CONFLICT", "The record changed between reading it and writing it.", {
    status: error.status,
    reply: error.reply,
    hint:
      error.hint ??
      `Nothing was written. Read the record, and call again if the change is still right.${weak}`,
  });
}

function lossError({ call }: ApiRequest, { stored, lost }: Preview): ToolError {
  const cause = stored
    ? "The API masks their stored values or does not give them"
    : "Their stored values cannot be read";
  const message = `${call.capability} may empty the fields that were left out: ${lost.map(label).join(", ")}. ${cause}, and the user cannot be asked here.`;
  const advice = lost.includes(ANY_FIELD)
    ? "The operator can set `mergeFrom` in mcp.yaml to the record's read, or to false."
    : "Call again with the real value of each, and ask the user rather than guess. If the API keeps such a field, the operator can mark it `optional` under args in mcp.yaml.";
  return new ToolError("CONFIRMATION_REQUIRED", message, {
    hint: `Nothing was written. ${advice}`,
  });
}

function basisOf({ isNew, lost, before, after }: Preview): string {
  return jsonText([isNew, lost, before, after]);
}

/** Values are shown as JSON, so that none can pass itself off as a line of the question. */
function describe(
  { masking }: CallState,
  edit: Edit,
  { stored, lost, before, after }: Preview,
): PageText[] {
  const emptied = {
    en: `These fields were left out, and may be emptied: ${lost.map(label).join(", ")}.`,
    zh: `以下字段未提供，可能被清空：${lost.map((it) => (it === ANY_FIELD ? "该记录的任何字段" : label(it))).join("、")}。`,
  };
  const warning = lost.length > 0 ? [emptied] : [];
  if (!stored) return warning;
  const isTitle = ([name, value]: [string, unknown]): boolean =>
    value != null && (/^(?:id|\w*(?:name|title))$/i.test(name) || name in (edit.identity ?? {}));
  const titles = Object.entries(stored.record).filter(isTitle);
  let isCut = false;
  const shown = (fields: Fields): Fields => {
    const { value, cuts } = shrink(
      masking.masker("message").mask(plain(fields)),
      MAX_SHOWN_CHARACTERS,
    );
    isCut ||= cuts.length > 0;
    return isFields(value) ? value : {};
  };
  const [old, next] = [shown(before), shown(after)];
  const changes = Object.keys(next).map((name) => {
    const line = (unknown: string): string => {
      const was = edit.unread?.includes(name) ? unknown : jsonText(own(old, name));
      return `  ${label(name)}: ${was} → ${jsonText(own(next, name))}`;
    };
    return { en: line("(not known)"), zh: line("（未知）") };
  });
  const title = jsonText(shown(Object.fromEntries(titles.slice(0, 3))));
  const tooLong = { en: "The values are too long to show in full.", zh: "值过长，未能完整显示。" };
  return [
    ...(titles.length > 0 ? [{ en: `Record: ${title}`, zh: `记录：${title}` }] : []),
    changes.length > 0
      ? { en: "Changes:", zh: "更改：" }
      : { en: "No value differs from the stored one.", zh: "所有值均与已保存的相同。" },
    ...changes,
    ...(isCut ? [tooLong] : []),
    ...warning,
  ];
}

function label(name: string): string {
  if (name === ANY_FIELD) return "any that the record has";
  return /^[\p{L}\p{N}_.@-]+$/u.test(name) ? name : JSON.stringify(name);
}

/** As a reply would have it, with a long number as its digits. */
function plain<Value>(value: Value): Value {
  return parseJson(jsonText(value)) as Value;
}
