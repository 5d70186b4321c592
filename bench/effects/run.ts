// Scores the effects that `create` drafts against model-labelled endpoints of public repositories.
// Its argument is a folder that holds a checkout of each, at the commit that labels.json names.

import { resolve } from "node:path";
import { readSource } from "../../src/commands/project/frameworks.js";
import { buildApi } from "../../src/commands/project/load.js";
import { draftEffects, isReadOnly } from "../../src/compiler/plan/effects/effects.js";
import { onlyReads } from "../../src/compiler/plan/effects/reads.js";
import samples from "./labels.json" with { type: "json" };

const [checkouts] = process.argv.slice(2);
if (!checkouts)
  throw new Error("Give the folder that holds the checkouts: npm run bench:effects -- <folder>");

const total = { read: 0, write: 0, readsFound: 0, writesMissed: 0 };
for (const { repository, folder, endpoints } of samples) {
  const source = await readSource(folder, { cwd: resolve(checkouts), allGroups: true });
  const { operations } = buildApi(source, { dialect: "spring" }).api;
  for (const { handler, effect, why } of endpoints) {
    const [, method, type = "", name] = /^(\w+) (.+)\.(\w+)$/.exec(handler) ?? [];
    const operation = operations.find(
      (each) =>
        each.method === method &&
        each.operationId === name &&
        source.locate(each.pointer)?.file.endsWith(`${type.replaceAll(".", "/")}.java`),
    );
    if (!operation) throw new Error(`${repository} has no ${handler}.`);
    const readOnly = isReadOnly(operation, draftEffects(operation));
    total[effect as "read" | "write"]++;
    if (readOnly) total[effect === "read" ? "readsFound" : "writesMissed"]++;
    if (readOnly === (effect === "read")) continue;
    console.log(
      `${repository} ${operation.route} is a ${effect} (${why}), but ${onlyReads(operation).evidence.reason}.`,
    );
  }
}
console.log(
  `${total.readsFound} of ${total.read} reads were found, and ${total.writesMissed} of ${total.write} writes were called reads.`,
);
process.exitCode = total.writesMissed > 0 || total.readsFound < 0.85 * total.read ? 1 : 0;
