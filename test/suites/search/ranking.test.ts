import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import * as z from "zod";
import { indexTools, openIndex } from "../../../src/runtime/features/search/ranking/index.js";
import { SHARED } from "../../support/project.js";
import { insurerSpec } from "./insurer.js";
import { planSource } from "./plan-source.js";

/** The routes that answer each query. */
const Queries = z.record(z.string(), z.array(z.string())).optional();

/** Tune on `tuning` and `steps` only. Once a miss in `heldOut` has guided a change, move that query out. */
const QuerySets = z.strictObject({
  reference: Queries,
  tuning: Queries,
  heldOut: Queries,
  /** For each request, its steps, each with the routes that can do it. */
  steps: z.record(z.string(), z.array(z.array(z.string()))).optional(),
});

interface Corpus {
  name: string;
  from: string;
  group?: string;
  /** The least share of single queries in the top five, and of requests with every step in the top ten. */
  floor: { tuning: number; heldOut?: number; steps?: number };
}

const { MCPKILN_GITHUB_SPEC: github, MCPKILN_JAVA_REPOS: repos } = process.env;
const spec = (file: string): string => join(SHARED, "specs", file);

const scratch = mkdtempSync(join(tmpdir(), "mcpkiln-search-"));
const insurer = join(scratch, "insurer.json");
writeFileSync(insurer, JSON.stringify(insurerSpec()));
afterAll(() => rmSync(scratch, { recursive: true }));

const CORPORA: Corpus[] = [
  { name: "insurer", from: insurer, floor: { tuning: 0.8, heldOut: 0.55 } },
  {
    name: "knife4j-springfox-zh",
    from: spec("knife4j-springfox-zh.json"),
    floor: { tuning: 0.9 },
  },
  {
    name: "stripe",
    from: spec("stripe-2023.yaml"),
    floor: { tuning: 0.9, heldOut: 0.9, steps: 0.4 },
  },
  {
    name: "discord",
    from: spec("discord.json"),
    floor: { tuning: 0.9, heldOut: 0.9, steps: 0.28 },
  },
  {
    name: "komga",
    from: spec("springdoc-komga-3.1.json"),
    floor: { tuning: 0.85, heldOut: 0.75, steps: 0.65 },
  },
  {
    name: "docker",
    from: spec("docker-engine-1.52.yaml"),
    floor: { tuning: 0.9, heldOut: 0.8, steps: 0.7 },
  },
  {
    name: "airflow",
    from: spec("fastapi-airflow.yaml"),
    floor: { tuning: 0.85, heldOut: 0.85, steps: 0.65 },
  },
  {
    name: "exceptionless",
    from: spec("swashbuckle-exceptionless.json"),
    floor: { tuning: 0.85, heldOut: 0.8, steps: 0.5 },
  },
  ...(github ? [{ name: "github", from: github, floor: { tuning: 0.85, heldOut: 0.8 } }] : []),
  ...(repos
    ? [
        {
          name: "mall",
          from: join(repos, "mall"),
          group: "mall-admin",
          floor: { tuning: 0.85, heldOut: 0.8 },
        },
        { name: "ruoyi", from: join(repos, "RuoYi-Vue"), floor: { tuning: 0.85, heldOut: 0.8 } },
        {
          name: "ruoyi-vue-pro",
          from: join(repos, "ruoyi-vue-pro"),
          floor: { tuning: 0.7, heldOut: 0.6 },
        },
      ]
    : []),
];

const report = (line: string) => process.stdout.write(`${line}\n`);
const within = (ranks: number[], top: number): number => ranks.filter((rank) => rank <= top).length;

describe.each(CORPORA)("$name", ({ name, from, group, floor }) => {
  const file = new URL(`fixtures/${name}.json`, import.meta.url);
  const { steps, ...sets } = QuerySets.parse(JSON.parse(readFileSync(file, "utf8")));
  let rankOf: (query: string, answers: string[]) => number;

  beforeAll(async () => {
    const listings = (await planSource(from, group)).tools.map(({ listing }) => listing);
    const routes = new Map(listings.map(({ definition, route }) => [definition.name, route]));
    const index = openIndex(indexTools(listings));
    rankOf = (query, answers) => {
      expect([...routes.values()], query).toEqual(expect.arrayContaining(answers));
      const found = index.search(query, () => true).map((tool) => routes.get(tool) ?? "");
      return found.findIndex((route) => answers.includes(route)) + 1 || Infinity;
    };
  });

  // Each set has its own floor, so that gains on the tuning queries cannot hide a loss on the others.
  it.each(Object.entries(sets))("ranks its %s queries in the top five", (set, queries) => {
    const ranks = Object.entries(queries).map(([query, answers]) => rankOf(query, answers));
    const counts = [1, 5, 10].map((top) => `top ${top}: ${within(ranks, top)}`).join(", ");
    report(`${name} ${set}, ${ranks.length} queries. ${counts}`);
    const least = set === "heldOut" ? floor.heldOut : floor.tuning;
    expect(within(ranks, 5) / ranks.length).toBeGreaterThanOrEqual(least ?? 1);
  });

  if (steps) {
    it("ranks every step of a request in the top ten", () => {
      const ranks = Object.entries(steps).map(([request, needed]) =>
        Math.max(...needed.map((answers) => rankOf(request, answers))),
      );
      report(`${name} steps, ${ranks.length} requests. top 10: ${within(ranks, 10)}`);
      expect(within(ranks, 10) / ranks.length).toBeGreaterThanOrEqual(floor.steps ?? 1);
    });
  }
});
