// Sums many masked rows on a built server, and prints that server's processor time and peak memory.

import { once } from "node:events";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { connect } from "../../test/support/clients.js";
import { build, succeed, mcpkiln, workspace } from "../../test/support/project.js";
import { workbookOf } from "../../test/support/workbook.js";

const SIZES = [25_000, 50_000, 100_000, 200_000];
const FORMS = ["pages", "csv", "xlsx"];

const rowOf = (n: number): object => ({
  no: n,
  name: `张三${n}`,
  idCard: `0000001980${String(n).padStart(8, "0")}`,
  city: "上海",
  amount: 2,
});
const rowsOf = (from: number, to: number): object[] =>
  Array.from({ length: Math.max(to - from, 0) }, (_, n) => rowOf(from + n));

let total = 0;
let file: string | Uint8Array = "";
const api = createServer(({ url = "" }, response) => {
  if (!url.startsWith("/pages"))
    return void response.writeHead(200, { "content-type": "application/vnd.ms-excel" }).end(file);
  const offset = Number(new URLSearchParams(url.split("?")[1]).get("offset"));
  const page = { rows: rowsOf(offset, Math.min(offset + 1000, total)), total };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(page));
}).listen(0, "127.0.0.1");
await once(api, "listening");

const space = workspace();
const parameters = ["offset", "limit"].map((name) => ({
  name,
  in: "query",
  schema: { type: "integer" },
}));
const paths = Object.fromEntries(
  FORMS.map((form) => [
    `/${form}`,
    { get: { operationId: `read_${form}`, parameters, responses: { 200: { description: "" } } } },
  ]),
);
const source = join(space.dir, "spec.json");
writeFileSync(
  source,
  JSON.stringify({ openapi: "3.1.0", info: { title: "Rows", version: "1" }, paths }),
);
const project = await space.create("rows", ["--from", source]);
appendFileSync(join(project, "mcp.yaml"), "\nredact: { everywhere: [idCard] }\n");
await succeed(mcpkiln(["generate", project]));
await succeed(build(project));

const [meter, peak] = [join(space.dir, "meter.mjs"), join(space.dir, "peak")];
writeFileSync(
  meter,
  `import { writeFileSync } from "node:fs";
process.on("exit", () => writeFileSync(${JSON.stringify(peak)}, JSON.stringify(process.resourceUsage())));`,
);

for (const form of FORMS) {
  for (total of SIZES) {
    const grid = [
      Object.keys(rowOf(0)),
      ...rowsOf(0, total).map((row) => Object.values(row) as string[]),
    ];
    file = form === "xlsx" ? workbookOf(grid) : grid.join("\n");
    const { client } = await connect(project, {
      API_BASE_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}`,
      NODE_OPTIONS: `--import ${pathToFileURL(meter).href}`,
    });
    rmSync(peak, { force: true });
    const { content } = await client.callTool({
      name: "call_read_tool",
      arguments: {
        name: `read_${form}`,
        [form === "pages" ? "allPages" : "rows"]: true,
        filter: "[.rows[].amount | tonumber] | add",
      },
    });
    await client.close();
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(
      readFileSync(peak, "utf8"),
    ) as NodeJS.ResourceUsage;
    const seconds = ((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
    const megabytes = Math.round(maxRSS / 1024);
    console.log(
      `${form}, ${total} rows: ${seconds} s, ${megabytes} MB, ${JSON.stringify(content[0]).slice(0, 240)}`,
    );
  }
}
api.close();
space.remove();
