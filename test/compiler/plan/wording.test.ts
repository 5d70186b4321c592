import { expect, it } from "vitest";
import { withSubjects, builtinTools } from "../../../src/conventions/builtins.js";
import { apiVariables } from "../../../src/compiler/emit/variables.js";
import { assignOperations } from "../../../src/compiler/plan/assign.js";
import { plainText } from "../../../src/base/plain-text.js";
import { apiOf, json, object, planOf, text } from "../../support/specs.js";

it.for([
  ['<font style="color:red">权限：</font></br>claim:add', "权限：\nclaim:add"],
  ["类型<br>&nbsp;&nbsp;1 门诊<BR/>2 住院 &lt;b&gt;", "类型\n 1 门诊\n2 住院 <b>"],
  ["新增理赔 @author 张三", "新增理赔"],
  ["@author 张三 新增理赔", "新增理赔"],
  ["Add a {@link Claim}.\n@author Li Lei\n@date 2020/1/1 10:00", "Add a Claim."],
  ["<ul><li>a</li><li>b<sup>2</sup></ul>", "- a\n- b^2"],
  ["<table><tr><td>1</td><td>门诊</td></tr></table>", "| 1 | 门诊 |"],
  [`See ![x](data:image/png;base64,AAAA)<img src="a.png">this<!-- no -->`, "See this"],
  ['Read <a href="https://a.test">the guide</a> and [this](#b).', "Read the guide and this."],
  ["<del>Required.</del> Optional.", "~~Required.~~ Optional."],
])("makes plain text of %s", ([given = "", plain]) => {
  expect(plainText(given)).toBe(plain);
});

it.for([
  "A List<User> or Page<P>, if a<b and c>d",
  "GET /db/<table>?x=<code>&copy=1",
  "Wraps it in `<p>&amp;</p>`",
  "Mentions the @author of the post, at a@author.test",
  "<order><id>1</id></order>",
])("leaves %s alone", (given) => {
  expect(plainText(given)).toBe(given);
});

const long = (bounds: object) => ({ type: "integer", format: "int64", ...bounds });
const api = apiOf(
  {
    "POST /claims": {
      summary: "添加 @author 张三",
      tags: ["理赔管理"],
      requestBody: json(
        object(
          { no: { ...text, description: "<b>单号</b>" }, n: long({ maximum: 99 }), id: long({}) },
          ["no"],
        ),
        false,
      ),
    },
    "GET /plans": { summary: "分页查询保单", tags: ["保单"] },
  },
  {
    info: { title: "Claims", description: "# Intro\n\n<p>Files claims.</p><p>More.</p>" },
    components: {
      securitySchemes: {
        key: { type: "http", scheme: "bearer", description: "Get one\n[here](https://a.test)." },
      },
    },
  },
);
const { server } = planOf(
  `tools:
  add_claim: POST /claims
  list_plans: GET /plans
  own: { handler: true, input: { html: { type: string, description: "Such as <b>a</b>" } } }`,
  api,
);
const [add, list, own] = server.tools.map(({ listing }) => listing.definition);

it("gives a bare summary its tag, and says what an optional body requires", () => {
  expect(add).toMatchObject({
    title: "理赔管理：添加",
    description: "理赔管理：添加\n\nThe body requires: no.",
  });
  expect(list?.description).toBe("分页查询保单");
});

it("cleans the spec's text and not the manifest's", () => {
  expect(JSON.stringify(add)).not.toContain("<b>");
  expect(JSON.stringify(own)).toContain("<b>a</b>");
});

it("lists a small int64 as a plain integer", () => {
  const { n, id } = (add?.inputSchema.properties ?? {}) as Record<string, object>;
  expect(n).toEqual({ type: "integer", maximum: 99, description: "At most 99" });
  expect(JSON.stringify(id)).toContain("as a string");
});

it("passes on what the spec says of the API and of a credential", () => {
  const [search] = withSubjects(builtinTools("search"), server.about, ["a", "b", "b"]);
  expect(search?.description).toContain("\nThe API: Claims: Files claims.\nIts tags: b, a.");
  expect(apiVariables(server).at(-1)?.meaning).toContain("Get one here (https://a.test).");
});

it.for([
  [10, "acme_v1_get_", "get_a_order"],
  [9, "acme_v1_get_", "acme_v1_get_a_order"],
  [10, "acme_", "acme_a_order"],
] as const)("names %i operations that start with %s", ([count, prefix, first]) => {
  const operations = Array.from("abcdefghij".slice(0, count), (letter) => [
    `GET /${letter}`,
    { operationId: `${prefix}${letter}_order` },
  ]);
  const { tools } = assignOperations(apiOf(Object.fromEntries(operations)), {}, () => {});
  expect(tools[0]?.name).toBe(first);
});
