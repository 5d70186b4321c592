import { isDeepStrictEqual } from "node:util";
import { cached } from "../../../base/lazy.js";
import { type Fields, isFields, isScalar } from "../../../base/fields.js";
import type { Detector, RedactEntry } from "../../../contract/catalog.js";
import { DETECTIONS } from "../../../wire/detections.js";
import { isRecordId } from "../../../wire/envelope-fields.js";
import { NameRules } from "../../../wire/field-names.js";
import { type Category, categoryOf, DETECTORS, namesSerial } from "../../../wire/private-names.js";
import { holdsServiceMask } from "../../../wire/service-masks.js";
import { isMasked } from "../answer.js";
import type { Mend } from "../result.js";
import type { Run } from "../run.js";
import type { Specimen } from "../values.js";

/** What the model could read, and the rule that would mask it. */
interface Leak {
  field?: string;
  category: Category;
  rule: RedactEntry;
}

/** The values under one name in a tool's replies. Those in plain text, or under a map's keys, have no name. */
type Columns = Map<string | undefined, { texts: string[]; records: Fields[] }>;

/** What a value must look like before its field's name is believed. */
const KINDS: Partial<Record<Category, { noun: string; form: RegExp }>> = {
  phone: {
    noun: "phone numbers",
    form: /^(?![48]00|\+?1\D*8(?:00|33|44|55|66|77|88)\D*\d{3}\D*\d{4}$)\+?(?:[\s().-]*\d){7,15}(?:\s*(?:x|ext\.?|转)\s*\d+)?$/,
  },
  email: { noun: "email addresses", form: /^\S+@\S+\.\w+$/ },
  idCard: { noun: "ID numbers", form: /^[a-z]{0,3}\d[\w -]{5,}$/i },
  ssn: { noun: "social security numbers", form: /^\d[\d -]{8,}$/ },
  cardNumber: { noun: "card numbers", form: /^\d[\d -]{11,}$/ },
  birthDate: { noun: "dates of birth", form: /^-?\d{4}/ },
  address: { noun: "home addresses", form: /\p{L}/u },
  patientName: { noun: "patients' names", form: /^\p{L}/u },
};
const FORMS: Detector[] = ["cn-resident-id", "cn-mobile", "email", "bank-card"];
/** An organisation's mailbox is nobody's private data. */
const PUBLIC_MAILBOX =
  /^(?:git|support|help(?:desk)?|info|sales|(?:customer\W?)?service|contact|hello|office|team|press|billing|legal|privacy|security|abuse|careers|jobs|hr|kefu|feedback|[ei]nquiries|(?:web|post)master)@|no-?reply/i;
/** A number that is there for the public to call. A mobile under such a name is still found by its form. */
const PUBLIC_LINE = /support|hotline|helpdesk|客服|热线/i;
/** Only a phone number is written in these ways. */
const WRITTEN_PHONE = /^(?:\+[1-9](?:[ ()-]*\d){9,14}|(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4})$/;
const TABLE = /csv|sheet|excel|octet-stream|^$/;

/** Scans what the model would see of a tool's replies for private data, and gives the fields that were masked. */
export async function probePrivateData(run: Run, calls: Specimen[]): Promise<string[]> {
  const answers = calls.filter(({ answer }) => answer.ok);
  const [first] = answers;
  if (!first) return [];
  const { tool, args, answer } = first;
  const mayBeTable =
    answer.file === undefined
      ? /^[^<{[\n]*[,\t;].*\r?\n./.test(answer.text ?? "")
      : TABLE.test(answer.file);
  const isStopped = run.budget.signal.aborted || run.budget.requests >= run.budget.most;
  const table =
    mayBeTable && !isStopped
      ? (await run.call(tool, args, { read: { rows: true } })).value
      : undefined;
  const replies = table ? [table] : answers.map(({ answer: { value, text } }) => value ?? text);

  const columns = columnsOf(replies, run);
  const masked = [...columns].flatMap(([name, { texts }]) =>
    name && texts.some(isMaskedByServer) ? name : [],
  );
  const { redact } = run.project.server;
  const rules = new NameRules([], {
    audience: "result",
    reveal: [...(redact?.reveal ?? []), ...(tool.listing.reveal ?? [])],
  });
  const isRevealed = ({ field = "", category }: Leak): boolean =>
    rules.isRevealed(field) ||
    (/idCard|ssn|cardNumber/.test(category) && !rules.categories.has(category));
  const leaks = [...columns]
    .flatMap(([name, column]) => leaksIn(name, column))
    .filter((leak) => !isRevealed(leak));

  // A file is masked only when it is read as rows.
  const isFile = table !== undefined && Boolean(answer.file);
  const asRows: Mend[] = isFile ? [{ path: ["tools", tool.name, "rows"], value: true }] : [];
  const finding = { code: "private-field", tool: tool.name } as const;
  for (const field of isFile ? masked : []) {
    const message = `${field} is masked elsewhere, and reaches the model inside a file.`;
    run.report({ ...finding, field, message, fix: "Give the tool rows: true.", mends: asRows });
  }
  const isInPlace = (rule: unknown): boolean =>
    redact?.everywhere?.some((each) => isDeepStrictEqual(each, rule)) === true;
  for (const { field, category, rule: usual } of leaks) {
    // A field that is named outright is masked whatever it holds.
    const rule = isInPlace(usual) && field ? { field, style: "token" } : usual;
    run.report({
      ...finding,
      field,
      message: `${field ?? "The reply"} holds ${KINDS[category]?.noun} that are not masked.`,
      fix: `Add ${JSON.stringify(rule)} to redact.everywhere in mcp.yaml. If the model needs to see them, add ${field ?? "the field"} to redact.reveal.`,
      mends: isInPlace(rule)
        ? undefined
        : [{ path: ["redact", "everywhere"], value: rule, append: true }, ...asRows],
    });
  }
  return isFile ? [] : masked;
}

const isMaskedByServer = (text: string): boolean =>
  isMasked(text) && !holdsServiceMask(text.replace("[redacted]", ""));

function columnsOf(replies: unknown[], { values }: Run): Columns {
  const columns: Columns = new Map();
  const add = (name: string | undefined, text: string, record: Fields): void => {
    const column = cached(columns, name, () => ({ texts: [], records: [] }));
    column.texts.push(text);
    column.records.push(record);
  };
  const visit = (value: unknown, name: string | undefined, record: Fields): void => {
    if (isScalar(value)) add(name, String(value), record);
    if (Array.isArray(value)) for (const item of value) visit(item, name, record);
    if (!isFields(value)) return;
    // The keys of a map from people to their numbers are real values too.
    const isMap = Object.values(value).every(
      (each) =>
        isScalar(each) &&
        (WRITTEN_PHONE.test(String(each)) ||
          FORMS.some((form) => detect(form, String(each)).length > 0)),
    );
    for (const [key, inner] of Object.entries(value)) {
      const isName = values.isFieldName(key) && !(isMap && !categoryOf(key));
      if (!isName) add(undefined, key, value);
      visit(inner, isName ? key : undefined, value);
    }
  };
  visit(replies, undefined, {});
  return columns;
}

function leaksIn(
  field: string | undefined,
  { texts, records }: { texts: string[]; records: Fields[] },
): Leak[] {
  const shown = texts.filter((text) => text !== "" && !PUBLIC_MAILBOX.test(text));
  const isSerial = field !== undefined && (namesSerial(field) || isRecordId(field));
  const isPublic = PUBLIC_LINE.test(field ?? "");
  const byName = field === undefined || isPublic ? undefined : categoryOf(field)?.category;
  const isPhones =
    !isPublic && !isSerial && shown.length > 0 && shown.every((text) => WRITTEN_PHONE.test(text));
  const named = byName ?? (isPhones ? "phone" : undefined);
  const isPlain = (text: string): boolean => !isMasked(text) && !holdsServiceMask(text);
  if (field && named && shown.some((text) => isPlain(text) && KINDS[named]?.form.test(text))) {
    // A shop has an address and a pet a birthday, so something else must show that it is a person.
    const isPersonal =
      /home|resid|住|家庭/i.test(field) ||
      records.some((record) =>
        Object.keys(record).some((key) => {
          const other = categoryOf(key)?.category ?? "";
          return (
            other !== named &&
            (/idCard|ssn|birthDate|patientName/.test(other) ||
              (named === "birthDate" && /phone|email|lastName/.test(other)))
          );
        }),
      );
    const isVague = named === "address" || named === "birthDate";
    if (isVague && !isPersonal) return [];
    // A rule for a kind covers all its usual names, and they then share their tokens.
    const name = byName === "phone" || byName === "email" ? byName : field;
    return [{ field, category: named, rule: { field: name, style: "token" } }];
  }
  return FORMS.flatMap((form): Leak[] => {
    const found = shown.filter((text) => detect(form, text).length > 0);
    const whole = found.filter((text) => detect(form, text).includes(text));
    // Serial numbers and amounts take these forms by chance, but not in every row.
    const isSure =
      form === "email" ||
      form === "cn-resident-id" ||
      (form === "cn-mobile" && !isSerial && whole.length < found.length);
    const isColumn =
      !isSerial &&
      whole.length * 5 > shown.length * 4 &&
      (form !== "bank-card" || new Set(whole).size > 2 || /card|acc|卡|账/i.test(field ?? ""));
    if (found.length === 0 || !(isSure || isColumn)) return [];
    const rule = isColumn && field && form !== "email" ? { field } : { detect: form };
    return [{ field, category: DETECTORS[form], rule: { ...rule, style: "token" } }];
  });
}

/** The values of one form in a text. Digits inside a hash or a code do not count. */
function detect(form: Detector, text: string): string[] {
  const { candidates, verify } = DETECTIONS[form];
  return Array.from(text.matchAll(new RegExp(candidates)))
    .filter(({ 0: written, index }) => {
      const around = (text[index - 1] ?? "") + (text[index + written.length] ?? "");
      return !/[\w/-]/.test(around) && !PUBLIC_MAILBOX.test(written) && verify(written);
    })
    .map(([written]) => written);
}
