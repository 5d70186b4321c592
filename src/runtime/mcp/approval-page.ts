import type { JsonSchema } from "../../contract/catalog.js";
import { type PageField, type PageText, pageResponse } from "../base/page.js";
import type { FormAnswer } from "../core/call.js";

/** What a page asks: for agreement or, with a flat `schema`, for a handler's form. */
export interface Shown {
  message: string;
  schema?: JsonSchema;
}

const ALLOWED = { en: "Allowed", zh: "已允许" };
const CLOSE = { en: "You can close this page.", zh: "现在可以关闭此页面。" };

const NOTICES = {
  running: [200, ALLOWED, CLOSE],
  allowed: [
    200,
    ALLOWED,
    {
      en: "It has not run yet. Go back to your assistant, and tell it to go on.",
      zh: "操作尚未执行。请回到助手，告诉它继续。",
    },
  ],
  denied: [200, { en: "Denied", zh: "已拒绝" }, CLOSE],
  gone: [
    404,
    { en: "This request is closed", zh: "此请求已结束" },
    {
      en: "It has been answered or cancelled, or it has expired. Your assistant can ask again.",
      zh: "它已被答复、取消或已过期。助手可以重新发起请求。",
    },
  ],
  refused: [
    403,
    { en: "This answer was not taken", zh: "未接受此答复" },
    { en: "It did not come from the request's own page.", zh: "它并非来自该请求的页面。" },
  ],
} satisfies Record<string, [status: number, title: PageText, text: PageText]>;

export function noticePage(
  request: Request,
  serverName: string,
  kind: keyof typeof NOTICES,
): Response {
  const [status, title, text] = NOTICES[kind];
  return pageResponse(request, { serverName, status, title, body: [text] });
}

export function questionPage(request: Request, serverName: string, shown: Shown): Response {
  return pageResponse(request, {
    serverName,
    title: shown.schema
      ? { en: "Your assistant needs an answer", zh: "助手需要您的答复" }
      : { en: "Allow this action?", zh: "是否允许此操作？" },
    body: [{ quote: shown.message }],
    form: { fields: fieldsOf(shown), allow: shown.schema && { en: "Send", zh: "提交" } },
  });
}

/** Undefined when no button was pressed. The handler's own schema checks the values. */
export function answerIn(form: URLSearchParams, shown: Shown): FormAnswer | undefined {
  // The button comes last, after any field of the same name.
  const decision = form.getAll("decision").at(-1);
  if (decision !== "allow") return decision === "deny" ? { action: "decline" } : undefined;
  const entries = fieldsOf(shown).flatMap(({ name, type, multiple }): [string, unknown][] => {
    const text = form.get(name);
    if (type === "checkbox") return [[name, text === "on"]];
    if (multiple) return [[name, form.getAll(name)]];
    return text ? [[name, type === "number" ? Number(text) : text]] : [];
  });
  return { action: "accept", content: Object.fromEntries(entries) };
}

interface FlatField {
  type?: string;
  title?: string;
  description?: string;
  default?: string | number | boolean;
  enum?: string[];
  oneOf?: { const: string; title: string }[];
  anyOf?: FlatField["oneOf"];
  items?: FlatField;
}

function fieldsOf({ schema = {} }: Shown): PageField[] {
  const { properties = {}, required } = schema as {
    properties?: Record<string, FlatField>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, field]) => {
    const { enum: values, oneOf, anyOf } = field.items ?? field;
    const choices =
      (oneOf ?? anyOf)?.map((each) => ({ value: each.const, label: each.title })) ??
      values?.map((value) => ({ value, label: value }));
    const plain = field.type === "boolean" ? "checkbox" : field.type === "string" && "text";
    return {
      name,
      label: [field.title ?? name, field.description].filter(Boolean).join(": "),
      type: choices ? "select" : plain || "number",
      value: field.default?.toString(),
      // A box that is required would have to be ticked.
      required: plain !== "checkbox" && required?.includes(name),
      choices,
      multiple: field.type === "array",
    };
  });
}
