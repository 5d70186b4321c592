// Gives a built server large and hostile replies, as in a container of 512 MiB, and prints its processor
// time, its peak memory and the longest that it held its event loop. Arguments pick loads by name.

import { once } from "node:events";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { connect } from "../test/support/clients.js";
import { build, succeed, mcpkiln, workspace } from "../test/support/project.js";
import { workbookOf } from "../test/support/workbook.js";

const MIB = 2 ** 20;
const SUM = ".rows | map(.amount) | add";

const rowOf = (n: number): object => ({
  no: n,
  name: `张三${n}`,
  idCard: `0000001980${String(n).padStart(8, "0")}`,
  amount: 19.99,
  note: "Seen in clinic for follow-up, stable on current dose.",
});
const rowsOf = (from: number, to: number): object[] =>
  Array.from({ length: Math.max(to - from, 0) }, (_, n) => rowOf(from + n));
const jsonOf = (count: number): string => JSON.stringify({ rows: rowsOf(0, count) });
const gridOf = (count: number): string[][] => [
  Object.keys(rowOf(0)),
  ...rowsOf(0, count).map((row) => Object.values(row) as string[]),
];
const csvOf = (count: number): string =>
  gridOf(count)
    .map((row) => `"${row.join('","')}"`)
    .join("\n");

interface Load {
  /** Absent for the paged list. */
  body?: () => string | Uint8Array;
  headers?: Record<string, string>;
  calls?: number;
  asked?: object;
}
const asRows = { headers: { "content-type": "application/vnd.ms-excel" }, asked: { rows: true } };
const LOADS: Record<string, Load> = {
  "JSON, 100,000 rows": { body: () => jsonOf(100_000) },
  "JSON, three at once": { body: () => jsonOf(100_000), calls: 3 },
  "JSON, three at once, cut": {
    body: () => jsonOf(100_000),
    calls: 3,
    asked: { filter: undefined },
  },
  "JSON at the limit, two at once": { body: () => jsonOf(155_000), calls: 2 },
  "Pages, 100,000 rows": { asked: { allPages: true } },
  "CSV, 100,000 rows": { ...asRows, body: () => csvOf(100_000) },
  "CSV at the limit": { ...asRows, body: () => csvOf(159_000) },
  "Workbook, 100,000 rows": { ...asRows, body: () => workbookOf(gridOf(100_000)) },
  "Zip bombs, eight at once": {
    ...asRows,
    body: () => workbookOf(" ".repeat(200 * MIB)),
    calls: 8,
  },
  "Gzip bombs, eight at once": {
    body: () => gzipSync(Buffer.alloc(200 * MIB)),
    headers: { "content-encoding": "gzip" },
    calls: 8,
  },
  "Runaway filters, four at once": {
    body: () => "{}",
    calls: 4,
    asked: { filter: "[range(1e9)]" },
  },
};

let reply: { body?: string | Uint8Array; headers?: object } = {};
const api = createServer(({ url = "" }, response) => {
  response.writeHead(200, { "content-type": "application/json", ...reply.headers });
  const offset = Number(new URLSearchParams(url.split("?")[1]).get("offset"));
  const rows = (): object[] => rowsOf(offset, Math.min(offset + 1000, 100_000));
  response.end(reply.body ?? JSON.stringify({ rows: rows(), total: 100_000 }));
}).listen(0, "127.0.0.1");
await once(api, "listening");

const space = workspace();
const parameters = ["offset", "limit"].map((name) => ({
  name,
  in: "query",
  schema: { type: "integer" },
}));
const responses = { 200: { description: "" } };
const paths = {
  "/pages": { get: { operationId: "read_pages", parameters, responses } },
  "/export": { get: { operationId: "read_export", responses } },
};
const source = join(space.dir, "spec.json");
writeFileSync(
  source,
  JSON.stringify({ openapi: "3.1.0", info: { title: "Rows", version: "1" }, paths }),
);
const project = await space.create("rows", ["--from", source]);
appendFileSync(join(project, "mcp.yaml"), "\nredact: { everywhere: [idCard] }\n");
await succeed(mcpkiln(["generate", project]));
await succeed(build(project));

// A stall is counted in processor time too, so that a busy machine does not lengthen it.
const [meter, figures] = [join(space.dir, "meter.mjs"), join(space.dir, "figures")];
writeFileSync(
  meter,
  `import { writeFileSync } from "node:fs";
process.constrainedMemory = () => ${512 * MIB};
const clocks = () => [performance.now(), (process.cpuUsage().user + process.cpuUsage().system) / 1000];
let [before, stall] = [clocks(), 0];
setInterval(() => {
  const now = clocks();
  [before, stall] = [now, Math.max(stall, Math.min(now[0] - before[0], now[1] - before[1]))];
}, 20).unref();
process.on("exit", () => writeFileSync(${JSON.stringify(figures)},
  JSON.stringify([clocks()[1], process.resourceUsage().maxRSS, stall])));`,
);

const wanted = new RegExp(process.argv.slice(2).join("|"), "i");
for (const [name, { body, headers, calls = 1, asked }] of Object.entries(LOADS)) {
  if (!wanted.test(name)) continue;
  reply = { body: body?.(), headers };
  const { client } = await connect(project, {
    API_BASE_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}`,
    // V8 gives its heap half of a container.
    NODE_OPTIONS: `--max-old-space-size=256 --import ${pathToFileURL(meter).href}`,
  });
  rmSync(figures, { force: true });
  const tool = body ? "read_export" : "read_pages";
  const call = { name: "call_read_tool", arguments: { name: tool, filter: SUM, ...asked } };
  const results = await Promise.all(
    Array.from({ length: calls }, () => client.callTool(call, { timeout: 300_000 })),
  );
  await client.close();
  const [ms = 0, kilobytes = 0, stall = 0] = JSON.parse(readFileSync(figures, "utf8")) as number[];
  const answers = new Set(results.map(({ content }) => JSON.stringify(content[0]).slice(23, 120)));
  const size = (Buffer.byteLength(reply.body ?? "") / MIB).toFixed(1);
  console.log(
    `${name} (${size} MiB): ${(ms / 1000).toFixed(1)} s, ${kilobytes >> 10} MiB, stall ${stall.toFixed(0)} ms, ${[...answers].join(" or ")}`,
  );
}
api.close();
space.remove();
