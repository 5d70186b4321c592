import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { succeed, type Workspace } from "../../support/project.js";
import { readText } from "./files.js";
import { type Generator, reexportFrom } from "./release.js";

const CLINIC_FILES = fileURLToPath(new URL("fixtures/clinic", import.meta.url));

/** How a user of a release made a project. */
export interface Recipe {
  name: string;
  flags(space: Workspace, release: Generator): string[];
  /** What the user then did to it. */
  edit?(project: string, generator: Generator): Promise<void>;
}

export const STARTER: Recipe = { name: "starter", flags: () => [] };

/** A spec with handlers, hooks, a tool in code, resources, prompts, masking and the user's tests. */
export const CLINIC: Recipe = {
  name: "clinic",
  flags: () => ["--from", join(CLINIC_FILES, "clinic.yaml")],
  async edit(project, generator) {
    cpSync(CLINIC_FILES, project, { recursive: true });
    appendFileSync(join(project, "README.md"), "\r\n本服务由理赔组维护。\r\n");
    for (const [file, index] of [
      ["runtime-names.ts", "src/runtime/index"],
      ["testing-names.ts", "src/runtime/testing/index"],
    ] as const) {
      const names = reexportFrom(readText(generator.root, `${index}.ts`), `../${index}.js`);
      writeFileSync(join(project, "test", file), names);
    }
    await succeed(generator.run(["generate"], project));
  },
};

/** Spring source outside the project, which therefore holds a snapshot, and the deployment files. */
export const SPRING: Recipe = {
  name: "spring",
  flags(space, release) {
    const service = join(space.dir, `service-${release.name}`);
    cpSync(join(release.root, "examples", "claims", "service"), service, { recursive: true });
    return ["--from", service, "--envelope-success", "200", "--deploy"];
  },
};
