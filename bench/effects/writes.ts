// Counts how an untuned server treats the writes of each source that it is given. With --list, it names them.

import { basename } from "node:path";
import { parseArgs } from "node:util";
import { DIALECTS } from "../../src/commands/project/frameworks.js";
import { seedFromSources } from "../../src/commands/create/from-source.js";
import { settle } from "../../src/commands/create/scaffold.js";
import { planServer } from "../../src/compiler/plan/plan.js";
import type { ToolPlan } from "../../src/compiler/plan/server.js";

const { values, positionals } = parseArgs({
  options: { list: { type: "boolean" } },
  allowPositionals: true,
});
if (positionals.length === 0)
  throw new Error("Give specs or Spring checkouts: npm run bench:writes -- <source>... [--list]");

const TREATMENTS = ["merges", "merges, and may ask", "asks if partial", "goes as given"] as const;

function treatmentOf({ merges, operation }: ToolPlan): (typeof TREATMENTS)[number] | undefined {
  const { gaps, relations } = operation?.edit?.data ?? {};
  if (merges?.answer === "yes") return (gaps ?? relations) ? "merges, and may ask" : "merges";
  return merges && (merges.answer === "no" ? "goes as given" : "asks if partial");
}

const rows: Record<string, Record<string, number>> = {};
for (const from of positionals) {
  const { manifest, api } = await seedFromSources(settle({ dir: "server", from }));
  const { tools } = planServer({ manifest, api, dialects: DIALECTS }).server;
  const writes = tools.filter(({ listing }) => !listing.definition.annotations.readOnlyHint);
  const counts = TREATMENTS.map((each) => [
    each,
    writes.filter((tool) => treatmentOf(tool) === each).length,
  ]);
  const asking = writes.filter(({ listing }) => listing.confirm);
  rows[basename(from)] = {
    writes: writes.length,
    ...Object.fromEntries(counts),
    "always asks": asking.length,
    "of which DELETE": asking.filter(({ operation }) => operation?.source.method === "DELETE")
      .length,
    "shows its record": asking.filter(({ operation: it }) => it?.subject ?? it?.edit?.read).length,
    "asks by argument": writes.filter(({ listing }) => listing.confirmWhen).length,
  };
  for (const tool of values.list ? writes : []) {
    const { source, edit } = tool.operation ?? {};
    const treatment = treatmentOf(tool) ?? (source?.method === "PUT" && "no update");
    const doubts = [
      ...(edit?.data.gaps?.map((path) => path.join(".")) ?? []),
      ...(edit?.data.relations ?? []),
    ];
    const { hazard, confirmWhen } = tool.listing;
    const when = hazard ?? confirmWhen?.map(({ path }) => path.join(".")).join(" ");
    const shown = tool.operation?.subject?.read.source.route;
    if (when) console.log([`asks: ${when}`, source?.route, shown].join("\t"));
    if (treatment)
      console.log(
        [treatment, source?.route, edit?.read?.source.route, [...new Set(doubts)].join(" ")].join(
          "\t",
        ),
      );
  }
}
console.table(rows);
