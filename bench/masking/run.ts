// What the built-in masks hide in real replies, and how much of that was not private.
// Usage: npm run bench:masks -- --stripe <fixtures3.json> [--github <spec>] [--list]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { type Fields, isFields, valueAt } from "../../src/base/fields.js";
import { MaskingPolicy } from "../../src/runtime/features/masking/policy.js";
import { findGitHub } from "../setup/specs.js";
import { giteaReplies } from "./gitea.js";

/** The fields that are private, by a model's reading of each value that was masked. Any other counts as a false alarm. */
const PRIVATE: Record<string, string[]> = JSON.parse(
  readFileSync(new URL("labels.json", import.meta.url), "utf8"),
);

const { values: flags } = parseArgs({
  options: { github: { type: "string" }, stripe: { type: "string" }, list: { type: "boolean" } },
});
if (!flags.stripe) {
  throw new Error(
    "Stripe keeps its spec's examples apart. Download openapi/fixtures3.json from https://github.com/stripe/openapi, and pass it as --stripe.",
  );
}
const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

const membersOf = (value: unknown): unknown[] => (isFields(value) ? Object.values(value) : []);

/** Each distinct example of each reply. */
function exampleReplies(spec: unknown): unknown[] {
  const at = (node: unknown, key: string): unknown => {
    const link = valueAt(node, "$ref");
    const target = typeof link === "string" ? link.split("/").slice(1).reduce(valueAt, spec) : node;
    return valueAt(target, key);
  };
  const examples = membersOf(at(spec, "paths"))
    .flatMap(membersOf)
    .flatMap((operation) => membersOf(at(operation, "responses")))
    .flatMap((response) => membersOf(at(response, "content")))
    .flatMap((media) => [
      at(media, "example"),
      ...membersOf(at(media, "examples")).map((each) => at(each, "value")),
    ]);
  return [...new Set(examples.filter((each) => each !== undefined))];
}

/** Each value that is no object or list, under its nearest key, beside what masking made of it. */
function* fieldsOf(
  value: unknown,
  masked: unknown,
  name = "",
): Generator<[string, unknown, unknown]> {
  if (typeof value !== "object" || value === null) return yield [name, value, masked];
  for (const [key, item] of Object.entries(value))
    yield* fieldsOf(item, (masked as Fields | undefined)?.[key], Array.isArray(value) ? name : key);
}

const sources: Record<string, unknown[]> = {
  GitHub: exampleReplies(readJson(findGitHub(flags.github))),
  Stripe: Object.values(readJson(flags.stripe).resources),
  Gitea: await giteaReplies(),
};
const policy = new MaskingPolicy({}, []);
const rows = [];
for (const [source, replies] of Object.entries(sources)) {
  const row = { source, replies: replies.length, fields: 0, masked: 0, notPrivate: 0 };
  for (const reply of replies) {
    for (const [name, value, masked] of fieldsOf(
      reply,
      await policy.forCall([]).maskReply(reply),
    )) {
      row.fields++;
      if (value === masked) continue;
      const isPrivate = PRIVATE[source]?.includes(name) === true;
      row.masked++;
      if (!isPrivate) row.notPrivate++;
      if (flags.list || !isPrivate)
        console.log(
          source,
          name,
          JSON.stringify([value, masked].map((each) => String(each).slice(0, 120))),
        );
    }
  }
  rows.push(row);
}
console.table(rows);
if (rows.some(({ masked, notPrivate }) => notPrivate * 20 > masked)) process.exitCode = 1;
