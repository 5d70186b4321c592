// Usage: multiply-spec.js FROM TO TIMES. Each copy of an operation has its own path, id and tags.
import { readFileSync, writeFileSync } from "node:fs";

const [from, to, times] = process.argv.slice(2);
const spec = JSON.parse(readFileSync(from, "utf8"));
const originals = Object.entries(spec.paths);

for (let copy = 2; copy <= Number(times); copy++) {
  for (const [path, original] of originals) {
    const item = structuredClone(original);
    for (const operation of Object.values(item).filter((value) => value.operationId)) {
      operation.operationId = `site${copy}/${operation.operationId}`;
      operation.tags = operation.tags?.map((tag) => `site${copy}-${tag}`);
    }
    spec.paths[`/site${copy}${path}`] = item;
  }
}
writeFileSync(to, JSON.stringify(spec));
