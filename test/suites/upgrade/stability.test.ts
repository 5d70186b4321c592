import { readdirSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { createProject } from "../../../src/commands/create/create.js";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { isObject, type JsonObject } from "../../../src/base/json.js";
import { SHARED } from "../../support/project.js";
import { put, read, scratch } from "../../compiler/write/support.js";

const SPECS = join(SHARED, "specs");

function reversed(value: unknown, depth: number): unknown {
  if (!isObject(value) || depth === 0) return value;
  const entries = Object.entries(value).map(([key, member]) => [key, reversed(member, depth - 1)]);
  return Object.fromEntries(entries.reverse());
}

it.each(readdirSync(SPECS).filter((name) => /\.(json|ya?ml)$/.test(name)))(
  "%s gives the same project again, from its snapshot, and when reordered",
  async (name) => {
    const folder = scratch();
    const spec = load(read(SPECS, name), { json: true }) as JsonObject;
    put(folder, "spec.json", JSON.stringify(spec));
    const { root } = await createProject({
      dir: join(folder, "project"),
      from: join(folder, "spec.json"),
    });
    expect((await generateProject(root, { offline: true })).files).toEqual([]);

    const reordered = {
      ...spec,
      paths: reversed(spec.paths, 2),
      components: reversed(spec.components, 2),
      definitions: reversed(spec.definitions, 1),
      securityDefinitions: reversed(spec.securityDefinitions, 1),
    };
    put(folder, "spec.json", JSON.stringify(reordered));
    expect((await generateProject(root)).files).toEqual([]);
  },
);
