import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it, vi } from "vitest";
import { parse } from "yaml";
import { createEnv } from "yeoman-environment";
import Generator from "yeoman-generator";
import { REPO, workspace } from "../../support/project.js";
import { SHOP } from "./shop.js";

const space = workspace();
vi.spyOn(process.stdout, "write").mockReturnValue(true);
vi.spyOn(process.stderr, "write").mockReturnValue(true);
afterAll(() => space.remove());

const generator = (name: string): string => join(REPO, "generators", name, "index.js");
const read = (path: string): string => readFileSync(join(space.dir, path), "utf8");

/** An environment that gives these answers, in order, and fails at any other question. */
function answering(answers: [name: string, answer: unknown][]): ReturnType<typeof createEnv> {
  const environment = createEnv({ cwd: space.dir });
  vi.spyOn(environment.adapter, "prompt").mockImplementation(async (questions) => {
    const [name = "", answer] = answers.shift() ?? [];
    expect(questions).toMatchObject([{ name }]);
    return { [name]: answer };
  });
  return environment;
}

it("can be composed into another generator", async () => {
  class Company extends Generator {
    async initializing(): Promise<void> {
      const options = { dir: "house", yes: true };
      await this.composeWith(generator("app"), { generatorOptions: options });
      for (const name of ["health", "readiness"]) {
        await this.composeWith(generator("add"), {
          generatorArgs: ["tool", name],
          generatorOptions: options,
        });
      }
    }

    writing(): void {
      this.fs.write(this.destinationPath("house/CODEOWNERS"), "* @platform\n");
    }
  }
  const environment = answering([]);
  environment.register(Company, { namespace: "company:app" });
  await environment.run("company:app", { skipInstall: true } as object);

  expect(Object.keys(parse(read("house/mcp.yaml")).tools)).toEqual([
    "count_words",
    "health",
    "readiness",
  ]);
  expect(read("house/CODEOWNERS")).toBe("* @platform\n");
  expect(existsSync(join(space.dir, "house/src/handlers/health.ts"))).toBe(true);
  expect(readdirSync(space.dir)).toEqual(["house"]);
});

async function create(dir: string, from: string, answers: [string, unknown][]): Promise<unknown> {
  answers.push(["setUp", []]);
  const environment = answering(answers);
  environment.register(generator("app"), { namespace: "mcpkiln:app" });
  await environment.run(["mcpkiln:app", dir], { from, skipInstall: true } as object);
  expect(answers).toEqual([]);
  return parse(read(`${dir}/mcp.yaml`));
}

it("takes a preset, suggestions and selectors", async () => {
  const manifest = await create("shop", space.write("shop.json", SHOP), [
    ["envelope", "ruoyi"],
    ["baseUrl", ""],
    ["tags", ["admin", "宠物"]],
    ["step", "suggestions"],
    ["suggestions", ["GET /pets/categories"]],
    ["step", "selector"],
    ["selector", "/pets/{id}"],
    ["role", "prompt"],
    ["step", "done"],
  ]);
  expect(manifest).toMatchObject({
    api: { envelope: "ruoyi" },
    tools: { delete_pet: "DELETE /pets/{id}" },
    resources: { list_categories: "GET /pets/categories" },
    prompts: { get_pet: "GET /pets/{id}" },
  });
});

it("asks which application", async () => {
  for (const name of ["admin", "portal"]) {
    space.write(`mall/${name}/pom.xml`, `<project><artifactId>${name}</artifactId></project>`);
    space.write(
      `mall/${name}/src/main/java/${name}/Main.java`,
      `package ${name}; @SpringBootApplication @RestController
       class Main { @GetMapping("/${name}/orders") String listOrders() {} }`,
    );
  }
  const manifest = await create("portal", "mall", [
    ["group", ["portal"]],
    ["tags", []],
    ["step", "selector"],
    ["selector", "/**"],
    ["role", "tool"],
    ["step", "done"],
  ]);
  expect(manifest).toMatchObject({
    api: { group: "portal" },
    tools: { list_orders: "GET /portal/orders" },
  });
});
