import { readFileSync } from "node:fs";

type Catalog = Record<string, { name: string; actions?: Record<string, string> }>;

/** An invented estate of a health insurer, in the style of a Chinese admin scaffold. */
export function insurerSpec(): object {
  const catalog = JSON.parse(
    readFileSync(new URL("fixtures/insurer-catalog.json", import.meta.url), "utf8"),
  ) as Catalog;
  const paths: Record<string, object> = {};
  for (const [base, { name, actions }] of Object.entries(catalog)) {
    const all = {
      "POST create": `创建${name}`,
      "PUT update": `更新${name}`,
      "DELETE delete": `删除${name}`,
      "GET get": `获得${name}`,
      "GET page": `获得${name}分页`,
      "GET export": `导出${name} Excel`,
      ...actions,
    };
    for (const [action, summary] of Object.entries(all)) {
      const [method, segment] = action.split(" ");
      const path = `${base}/${segment}`;
      paths[path] = {
        ...paths[path],
        [method.toLowerCase()]: { summary, tags: [name], responses: {} },
      };
    }
  }
  return { openapi: "3.1.0", info: { title: "保险", version: "1" }, paths };
}
