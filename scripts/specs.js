// Says where to get each public spec that the suites read. Usage: node scripts/specs.js [folder]
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const folder = resolve(process.argv[2] ?? fileURLToPath(new URL("../../shared", import.meta.url)));
const sources = JSON.parse(readFileSync(new URL("specs.json", import.meta.url), "utf8"));
const missing = Object.entries(sources).filter(([name]) => !existsSync(join(folder, name)));

for (const [name, { repository, commit, path, licence }] of missing) {
  const how = name.endsWith("/")
    ? `Copy the folder https://github.com/${repository}/tree/${commit}/${path}`
    : `Download https://raw.githubusercontent.com/${repository}/${commit}/${path}`;
  console.log(`${how}\n  to ${join(folder, name)} (${licence})`);
}
console.log(`${missing.length} of ${Object.keys(sources).length} are missing from ${folder}.`);
process.exitCode = missing.length > 0 ? 1 : 0;
