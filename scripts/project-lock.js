import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tsImport } from "tsx/esm/api";

/** npm reads this host as "the registry that is configured". */
const REGISTRY = "https://registry.npmjs.org";

/**
 * Cuts the packages of a new project from our own lock. With each one's address, npm fetches no
 * metadata, which is most of an install, and a project starts on the versions that were tested.
 */
export async function buildProjectLock(root) {
  const { NEW_PROJECT_DEPENDENCIES: wanted } = await tsImport(
    "../src/compiler/emit/dependencies.ts",
    import.meta.url,
  );
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  const everything = { ...wanted.dependencies, ...wanted.devDependencies };
  const all = reached(packages, everything, true);
  const shipped = reached(packages, wanted.dependencies, true);
  const needed = reached(packages, everything, false);

  const entries = Object.keys(packages)
    .filter((path) => all.has(path))
    .map((path) => {
      const { version, resolved: _, integrity, ...rest } = packages[path];
      const name = rest.name ?? path.split("node_modules/").at(-1);
      const resolved = `${REGISTRY}/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
      const flags = {
        dev: shipped.has(path) ? undefined : true,
        optional: needed.has(path) ? undefined : true,
        devOptional: undefined,
        peer: undefined,
      };
      return [path, { version, resolved, integrity, ...rest, ...flags }];
    });
  writeFileSync(
    join(root, "dist", "project-lock.json"),
    JSON.stringify(Object.fromEntries(entries)),
  );
}

/** The folders that these dependencies lead to, as Node would find them. */
function reached(packages, dependencies, withOptional) {
  const found = new Set();
  const add = (name, from) => {
    const path = `${from}${from && "/"}node_modules/${name}`;
    if (packages[path]) found.add(path);
    else if (from) add(name, from.slice(0, Math.max(0, from.lastIndexOf("/node_modules/"))));
    // A missing binary would break the install on one platform only.
    else throw new Error(`package-lock.json lacks ${name}, which a project needs.`);
  };
  for (const name of Object.keys(dependencies)) add(name, "");
  // The set grows while it is read.
  for (const path of found) {
    const { peerDependencies = {}, peerDependenciesMeta = {}, ...own } = packages[path];
    const names = [
      ...Object.keys({ ...own.dependencies, ...(withOptional && own.optionalDependencies) }),
      ...Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional),
    ];
    for (const name of names) add(name, path);
  }
  return found;
}
