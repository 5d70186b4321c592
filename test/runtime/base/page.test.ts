import { expect, it } from "vitest";
import { pageLanguage, pageResponse, readPageForm } from "../../../src/runtime/base/page.js";

const ORIGIN = "http://127.0.0.1:1";
const request = (headers = {}, body?: string) =>
  new Request(ORIGIN, { headers, body, method: body ? "POST" : "GET" });

it.each([
  ["zh-CN,zh;q=0.9,en;q=0.8", "zh"],
  ["en-US,zh;q=0.9", "en"],
  ["fr, en;q=0.2, ZH-TW;q=0.5", "zh"],
  ["zh;q=0", "en"],
  ["", "en"],
])("answers Accept-Language %j in %s", (header, language) => {
  expect(pageLanguage(request({ "accept-language": header }))).toBe(language);
});

it("keeps text as text wherever it stands, and cannot be framed or cached", async () => {
  const text = '"><i>';
  const field = { name: text, label: text, value: text };
  const response = pageResponse(request(), {
    serverName: text,
    title: text,
    body: [text, { heading: text }, { alert: text }, { quote: text }],
    form: {
      action: text,
      hidden: { [text]: text },
      allow: text,
      fields: [
        { ...field, type: "text" },
        { ...field, type: "checkbox" },
        { ...field, type: "select", choices: [{ value: text, label: text }] },
      ],
    },
  });
  expect(await response.text()).not.toContain("<i>");
  expect(response.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  expect(response.headers.get("cache-control")).toBe("no-store");
});

it("reads only a small form from its own origin", async () => {
  const read = (origin: string, body = "decision=allow") =>
    readPageForm(request({ origin }, body), ORIGIN);
  expect((await read(ORIGIN))?.get("decision")).toBe("allow");
  expect(await read("null")).toBeUndefined();
  expect(await read("http://127.0.0.1:2")).toBeUndefined();
  expect(await read(ORIGIN, "a".repeat(70_000))).toBeUndefined();
});
