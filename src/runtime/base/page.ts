// The layout of the server's few web pages. They are built from text, so nothing can go unescaped.
import { readRequestBody } from "./request-body.js";

/** Plain text, or the same in each language. */
export type PageText = string | Bilingual;

export interface Bilingual {
  en: string;
  zh: string;
}

export type PageBlock =
  | PageText
  | { heading: PageText }
  /** What went wrong. A screen reader announces it. */
  | { alert: PageText }
  /** Shown with its line breaks. */
  | { quote: PageText };

export interface PageField {
  name: string;
  label: PageText;
  type: "text" | "password" | "number" | "checkbox" | "select";
  value?: string | undefined;
  required?: boolean | undefined;
  autocomplete?: string;
  choices?: { value: string; label: string }[];
  multiple?: boolean;
}

export interface WebPage {
  serverName: string;
  title: PageText;
  body?: PageBlock[];
  /** It posts to the page's own address unless it has an `action`. */
  form?: {
    action?: string;
    hidden?: Record<string, string>;
    fields?: (PageBlock | PageField)[];
    allow?: PageText;
    deny?: PageText;
  };
  status?: number;
  headers?: [name: string, value: string][];
}

const MAX_FORM_BYTES = 64 * 1024;

const STYLE = `:root{color-scheme:light dark;font:1rem/1.5 system-ui,sans-serif}
main{max-width:36rem;margin:3rem auto;padding:0 1rem;overflow-wrap:anywhere}
h1{font-size:1.5rem}h2{font-size:1.1rem}label{display:block;margin:1rem 0}
pre,[role=alert]{padding:1rem;border:1px solid GrayText;white-space:pre-wrap}[role=alert]{border:2px solid #d33}
input,select,button{font:inherit;padding:.5rem}button{min-width:7rem;margin:1rem 1rem 0 0}
input:not([type=checkbox]),select{display:block;width:100%;box-sizing:border-box}`;

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  // There is no `form-action`, since browsers apply it to the redirect that ends a sign-in.
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
  // Under `no-referrer`, a browser posts the form with `Origin: null`.
  "referrer-policy": "same-origin",
};

/** Whichever of the two the browser ranks higher. */
export function pageLanguage(request: Request): "en" | "zh" {
  const ranges = (request.headers.get("accept-language") ?? "").toLowerCase().split(",");
  const [best] = ranges
    .map((range) => ({ tag: range.trim(), weight: Number(/q=([\d.]+)/.exec(range)?.[1] ?? 1) }))
    .filter(({ tag, weight }) => /^(?:en|zh)\b/.test(tag) && weight > 0)
    .sort((a, b) => b.weight - a.weight);
  return best?.tag.startsWith("zh") ? "zh" : "en";
}

export function pageResponse(request: Request, page: WebPage): Response {
  const { serverName, title, body = [], form, status, headers = [] } = page;
  const language = pageLanguage(request);
  const text = (given: PageText): string =>
    (typeof given === "string" ? given : given[language]).replace(
      /[&<>"']/g,
      (each) => `&#${each.charCodeAt(0)};`,
    );

  function tag(name: string, attributes: Record<string, string | boolean | undefined>): string {
    const written = Object.entries(attributes).map(([key, value]) =>
      typeof value === "string" ? ` ${key}="${text(value)}"` : value ? ` ${key}` : "",
    );
    return `<${name}${written.join("")}>`;
  }

  function control({ label, type, value, choices = [], ...rest }: PageField): string {
    if (type === "checkbox")
      return `${tag("input", { type, ...rest, checked: value === "true" })} ${text(label)}`;
    if (type !== "select")
      return text(label) + tag("input", { type, ...rest, value, step: type === "number" && "any" });
    const options = [...(rest.multiple ? [] : [{ value: "", label: "" }]), ...choices].map(
      (each) =>
        `${tag("option", { value: each.value, selected: each.value === value })}${text(each.label)}</option>`,
    );
    return `${text(label)}${tag("select", rest)}${options.join("")}</select>`;
  }

  function block(each: PageBlock | PageField): string {
    if (typeof each === "string" || "en" in each) return `<p>${text(each)}</p>`;
    if ("heading" in each) return `<h2>${text(each.heading)}</h2>`;
    if ("alert" in each) return `<p role="alert">${text(each.alert)}</p>`;
    return "quote" in each ? `<pre>${text(each.quote)}</pre>` : `<label>${control(each)}</label>`;
  }

  const lines = [
    `<!doctype html><html lang="${language}"><meta charset="utf-8">`,
    '<meta name="viewport" content="width=device-width,initial-scale=1">',
    `<title>${text(title)} - ${text(serverName)}</title><style>${STYLE}</style>`,
    `<main><p><strong>${text(serverName)}</strong></p><h1>${text(title)}</h1>`,
    ...body.map(block),
  ];
  if (form) {
    const { allow = { en: "Allow", zh: "允许" }, deny = { en: "Deny", zh: "拒绝" } } = form;
    lines.push(
      tag("form", { method: "post", action: form.action }),
      ...Object.entries(form.hidden ?? {}).map(([name, value]) =>
        tag("input", { type: "hidden", name, value }),
      ),
      ...(form.fields ?? []).map(block),
      `<button type="submit" name="decision" value="allow">${text(allow)}</button>`,
      `<button type="submit" name="decision" value="deny" formnovalidate>${text(deny)}</button></form>`,
    );
  }
  return new Response(`${lines.join("\n")}</main></html>\n`, {
    status,
    headers: [...Object.entries(HEADERS), ...headers],
  });
}

/** What was posted. Undefined when it is too large, or a page of another origin sent it. */
export async function readPageForm(
  request: Request,
  origin: string,
): Promise<URLSearchParams | undefined> {
  // A browser names the origin of every POST, so one without it is no other site's doing.
  if ((request.headers.get("origin") ?? origin) !== origin) return undefined;
  const bytes = await readRequestBody(request, MAX_FORM_BYTES).catch(() => undefined);
  return bytes && new URLSearchParams(new TextDecoder().decode(bytes));
}
