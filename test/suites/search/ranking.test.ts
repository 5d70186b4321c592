import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createSearchIndex } from "../../../src/runtime/features/search/ranking/index.js";
import { SHARED } from "../../support/project.js";
import { planSource } from "./plan-source.js";

/** The routes that answer each query. */
type Queries = Record<string, string[]>;
/** Tune on `tuning` only. Once a miss in `heldOut` has guided a change, move that query out of it. */
type QuerySets = Partial<Record<"reference" | "tuning" | "heldOut", Queries>>;

interface Corpus {
  name: string;
  from: string;
  group?: string;
}

const { MCPKILN_GITHUB_SPEC: github, MCPKILN_JAVA_REPOS: repos } = process.env;
const spec = (file: string): string => join(SHARED, "specs", file);

const CORPORA: Corpus[] = [
  { name: "knife4j-springfox-zh", from: spec("knife4j-springfox-zh.json") },
  { name: "stripe", from: spec("stripe-2023.yaml") },
  { name: "discord", from: spec("discord.json") },
  { name: "komga", from: spec("springdoc-komga-3.1.json") },
  { name: "docker", from: spec("docker-engine-1.52.yaml") },
  { name: "airflow", from: spec("fastapi-airflow.yaml") },
  { name: "exceptionless", from: spec("swashbuckle-exceptionless.json") },
  ...(github ? [{ name: "github", from: github }] : []),
  ...(repos
    ? [
        { name: "mall", from: join(repos, "mall"), group: "mall-admin" },
        { name: "ruoyi", from: join(repos, "RuoYi-Vue") },
        { name: "ruoyi-vue-pro", from: join(repos, "ruoyi-vue-pro") },
      ]
    : []),
];

const results: { corpus: string; set: string; ranks: number[] }[] = [];

beforeAll(async () => {
  for (const { name, from, group } of CORPORA) {
    const listings = (await planSource(from, group)).tools.map(({ listing }) => listing);
    const routes = new Map(listings.map(({ definition, route }) => [definition.name, route]));
    const index = createSearchIndex(listings);
    const file = new URL(`fixtures/${name}.json`, import.meta.url);
    const sets = JSON.parse(readFileSync(file, "utf8")) as QuerySets;
    for (const [set, queries] of Object.entries(sets)) {
      const ranks = Object.entries(queries).map(([query, answers]) => {
        expect([...routes.values()], query).toEqual(expect.arrayContaining(answers));
        const found = index.search(query, () => true).map((tool) => routes.get(tool) ?? "");
        return found.findIndex((route) => answers.includes(route)) + 1 || Infinity;
      });
      results.push({ corpus: name, set, ranks });
    }
  }
});

const within = (ranks: number[], top: number): number => ranks.filter((rank) => rank <= top).length;

afterAll(() => {
  const lines = results.map(({ corpus, set, ranks }) => {
    const counts = [1, 5, 10].map((top) => `top ${top}: ${within(ranks, top)}`).join(", ");
    return `${set} ${corpus}, ${ranks.length} queries. ${counts}\n`;
  });
  process.stdout.write(lines.sort().join(""));
});

it.each(["reference", "tuning", "heldOut"])(
  "ranks 80%% of the %s queries in the top five, and 90%% in the top ten",
  (name) => {
    const ranks = results.filter(({ set }) => set === name).flatMap((result) => result.ranks);
    expect(within(ranks, 5) / ranks.length).toBeGreaterThanOrEqual(0.8);
    expect(within(ranks, 10) / ranks.length).toBeGreaterThanOrEqual(0.9);
  },
);
