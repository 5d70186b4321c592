// Scores detected paging against five APIs. Its arguments are GitHub's spec and a checkout of RuoYi-Vue.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { planSource } from "../../test/suites/search/plan-source.js";
import { SHARED } from "../../test/support/project.js";
import type { ApiOperation } from "../../src/compiler/api/api.js";

const [github, ruoyi] = process.argv.slice(2);
if (!github || !ruoyi)
  throw new Error("Run: npm run bench:paging -- <GitHub's spec> <RuoYi-Vue's folder>");

/** The arguments that can move through an operation's list. None when it is not paged. */
type Label = (operation: ApiOperation) => string[];

const taking =
  (names: string[], beside = /./): Label =>
  ({ parameters }) => {
    const query = parameters.filter((each) => each.in === "query").map(({ name }) => name);
    return query.some((name) => beside.test(name))
      ? names.filter((name) => query.includes(name))
      : [];
  };

/** RuoYi's handlers page when they call `startPage()`. */
function startsPage(root: string): Label {
  const routes = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("Controller.java"))
    .flatMap((file) => {
      const [head = "", ...handlers] = readFileSync(join(root, file), "utf8").split(
        /@(?:Get|Post|Put|Delete)Mapping/,
      );
      const base = /@RequestMapping\("(.*?)"/.exec(head)?.[1];
      return handlers
        .filter((text) => text.includes("startPage()"))
        .map((text) => `GET ${base}${/"(.*?)"/.exec(text)?.[1]}`);
    });
  return ({ route }) => (routes.includes(route) ? ["pageNum"] : []);
}

const spec = (file: string): string => join(SHARED, "specs", file);
const APIS: [string, string, Label][] = [
  [
    "GitHub",
    github,
    taking(["page", "after", "cursor", "since"], /^(?:per_page|page|after|cursor)$/),
  ],
  ["Stripe", spec("stripe-2023.yaml"), taking(["starting_after", "page"])],
  ["Komga", spec("springdoc-komga-3.1.json"), taking(["page"], /^size$/)],
  [
    "Airflow",
    spec("fastapi-airflow.yaml"),
    ({ parameters, route }) =>
      route.endsWith("/list")
        ? ["page_offset"]
        : parameters.flatMap(({ name }) => (name === "offset" ? name : [])),
  ],
  ["RuoYi", ruoyi, startsPage(ruoyi)],
];

for (const [name, from, label] of APIS) {
  const count = { paged: 0, found: 0, others: 0, alsoFound: 0 };
  for (const { operation } of (await planSource(from)).tools) {
    if (!operation || !/^(?:GET|POST)$/.test(operation.source.method)) continue;
    const { source, data } = operation;
    const wanted = label(source);
    const isRight =
      wanted.length > 0
        ? wanted.includes(String(data.paging && data.paging.argument))
        : !data.paging;
    if (wanted.length > 0) {
      count.paged++;
      count.found += Number(isRight);
    } else {
      count.others++;
      count.alsoFound += Number(!isRight);
    }
    if (!isRight)
      console.log(
        `  ${source.route}: labelled [${wanted.join()}], found ${JSON.stringify(data.paging)}`,
      );
  }
  console.log(
    `${name}: ${count.found} of ${count.paged} paged lists, and ${count.alsoFound} of ${count.others} others`,
  );
}
