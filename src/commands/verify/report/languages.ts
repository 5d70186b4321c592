// The page holds each text in English and in Chinese, and shows one of them.
import Handlebars from "handlebars";
import { parse } from "yaml";
import { memoizeByText } from "../../../base/lazy.js";
import { templateText } from "../../../compiler/emit/templates.js";

/** A longer sentence stays in English, since matching it could take long. */
const LONGEST = 400;

/** `{{say}}` writes one of the page's labels, and `{{sentence}}` one from the planner or the run. */
export function languageHelpers(): Record<string, Handlebars.HelperDelegate> {
  const words = tableOf<string | string[]>("verify/words.yaml");
  const patterns = Array.from(tableOf<string>("verify/sentences.yaml"), ([en, zh]) => {
    const source = en.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll("%s", "(.+?)");
    return { pattern: new RegExp(`^${source}$`), zh };
  });
  // What stands for a `%s` may be a known clause too. Anything unknown stays as it is.
  const inChinese = memoizeByText((text: string): string => {
    const known = text.length < LONGEST && patterns.find(({ pattern }) => pattern.test(text));
    return known ? filled(known.zh, known.pattern.exec(text)!.slice(1).map(inChinese)) : text;
  });
  return {
    say(text: string, ...values: unknown[]) {
      const known = words.get(text) ?? text;
      const [en = "", zh = ""] = Array.isArray(known) ? known : [text, known];
      return inBoth(filled(en, values), filled(zh, values));
    },
    sentence: (text: string = "") => inBoth(text, inChinese(text)),
  };
}

function tableOf<Value>(template: string): Map<string, Value> {
  return new Map(Object.entries<Value>(parse(templateText(template))));
}

function filled(text: string, values: unknown[]): string {
  let next = 0;
  return text.replaceAll("%s", () => String(values[next++]));
}

function inBoth(...texts: [en: string, zh: string]): Handlebars.SafeString {
  const [en, zh] = texts.map((text) => Handlebars.escapeExpression(text));
  return new Handlebars.SafeString(
    en === zh
      ? `<span lang="en">${en}</span>`
      : `<span class="en">${en}</span><span class="zh">${zh}</span>`,
  );
}
