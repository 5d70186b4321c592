import { pathToFileURL } from "node:url";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { formatHtml } from "../../../src/commands/verify/report/html.js";
import { hostileResult, MARKUP } from "../../commands/verify/hostile-result.js";
import { launchBrowser } from "../../support/browser.js";
import { workspace } from "../../support/project.js";

const space = workspace();
const url = pathToFileURL(space.write("report.html", formatHtml(await hostileResult()))).href;
const browser = await launchBrowser();
afterAll(async () => {
  await browser.close();
  space.remove();
});

/** Opens the report. `events` gets each request and each error. */
async function open(
  options: BrowserContextOptions = {},
): Promise<{ page: Page; events: string[] }> {
  const page = await browser.newPage(options);
  const events: string[] = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(url);
  return { page, events };
}

const shown = (page: Page) => page.locator("tbody tr:visible .name").allInnerTexts();
const rowOf = (page: Page, name: string) => page.getByRole("row", { name }).innerText();

test("the page loads nothing else, and shows markup as text", async () => {
  const { page, events } = await open();
  expect(await rowOf(page, "list_members")).toContain(MARKUP);
  expect(await page.title()).toBe("members · mcpkiln verify");
  expect(events).toEqual([url]);
});

test("it opens in its tools' language, and speaks both", async () => {
  const { page } = await open();
  expect(await rowOf(page, "update_member")).toMatch(
    /与原记录合并后提交[^]*PUT 请求，可由 GET \/members\/\{id\} 读取[^]*idCard[^]*跳过/,
  );
  expect(await page.locator(".verdict").innerText()).not.toMatch(/[a-z]/i);
  await page.getByRole("button", { name: "English" }).click();
  expect(await rowOf(page, "delete_member")).toMatch(
    /DELETE \/members[^]*Writes[^]*it is a DELETE[^]*Always asks[^]*Skipped/,
  );
  expect(await page.locator(".verdict").innerText()).toMatch(/^Not ready to sign off\P{sc=Han}*$/u);
});

test("filters work together and by keyboard, and a link lifts them", async () => {
  const { page } = await open();
  await page.getByRole("button", { name: "English" }).click();
  expect((await shown(page)).slice(0, 3)).toEqual(["list_plans", "list_members", "get_member"]);
  await page.getByRole("group", { name: "Kind" }).getByRole("radio", { name: "All" }).focus();
  await page.keyboard.press("ArrowRight");
  expect(await shown(page)).toHaveLength(3);
  await page.getByLabel("Search").fill("会员 get");
  expect(await shown(page)).toEqual(["list_members", "get_member"]);
  await page.getByRole("group", { name: "Result" }).getByText("Unreached").click();
  expect(await shown(page)).toEqual(["get_member"]);
  await page.getByRole("link", { name: "list_members" }).first().click();
  expect(await shown(page)).toHaveLength(5);
});

test("it fits a phone, and is whole without scripts", async () => {
  const { page } = await open({ viewport: { width: 360, height: 700 } });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  const { page: plain } = await open({ javaScriptEnabled: false });
  expect(await shown(plain)).toHaveLength(5);
  expect(await plain.getByRole("search").count()).toBe(0);
});
