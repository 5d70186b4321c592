import satisfies from "semver/functions/satisfies.js";
import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { sortedBy } from "../../base/order.js";
import { readIfPresent } from "./disk.js";

type Ranges = Readonly<Record<string, string>>;

export interface DependencyAdvice {
  packages: { name: string; needed: string; found?: string; dev: boolean }[];
  /** To run in the project, with its own package manager. */
  commands: string[];
}

/** What the generated code needs and the user's package.json, which is never rewritten, lacks. */
export function adviseOnDependencies(
  root: string,
  needed: { dependencies: Ranges; devDependencies: Ranges },
  manager = "npm",
): DependencyAdvice {
  const declared = declaredRanges(root);
  const installer = manager === "npm" ? "npm install" : `${manager} add`;
  const advice: DependencyAdvice = { packages: [], commands: [] };
  for (const dev of [false, true]) {
    const ranges = Object.entries(dev ? needed.devDependencies : needed.dependencies);
    const lacking = sortedBy(ranges, ([name]) => name)
      .map(([name, range]) => ({ name, needed: range, found: declared.get(name), dev }))
      .filter(({ needed: range, found }) => found === undefined || !isEnough(found, range));
    if (lacking.length === 0) continue;
    // Double quotes keep ^ from cmd.exe, and work in every other shell.
    const list = lacking.map(({ name, needed: range }) => `"${name}@${range}"`).join(" ");
    advice.packages.push(...lacking);
    advice.commands.push(`${installer}${dev ? " -D" : ""} ${list}`);
  }
  return advice;
}

/** Empty when the file is missing or broken. The package manager explains that better than we could. */
export function packageJsonIn(folder: string): JsonObject {
  try {
    return { ...JSON.parse(readIfPresent(folder, "package.json")?.toString().trimStart() ?? "{}") };
  } catch {
    return {};
  }
}

function declaredRanges(root: string): Map<string, string> {
  const { devDependencies, dependencies } = packageJsonIn(root);
  const entries = [devDependencies, dependencies].filter(isObject).flatMap(Object.entries);
  return new Map(entries.map(([name, range]) => [name, String(range)]));
}

/** Whether the oldest version that `found` allows is one that `needed` allows. */
function isEnough(found: string, needed: string): boolean {
  // A file, a workspace or a tag is a choice that we cannot judge.
  const oldest = validRange(found) && minVersion(found);
  return !oldest || satisfies(oldest, needed, { includePrerelease: true });
}
