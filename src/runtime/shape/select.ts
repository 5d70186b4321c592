import { parsePath } from "../../base/dotted-path.js";

interface Branch {
  children: Map<string, Branch>;
  /** The paths that end here, which keep everything below. */
  paths: string[];
}

export interface Selection {
  value: unknown;
  /** The paths that named nothing. */
  unmatched: string[];
}

function grow(paths: readonly string[]): Branch {
  const root: Branch = { children: new Map(), paths: [] };
  for (const path of paths) {
    let branch = root;
    for (const key of parsePath(path)) {
      const child = branch.children.get(key) ?? { children: new Map(), paths: [] };
      branch.children.set(key, child);
      branch = child;
    }
    branch.paths.push(path);
  }
  return root;
}

/** A key may hold dots of its own, as `@odata.count` does. */
function follow(branch: Branch, key: string): Branch | undefined {
  const keys = key.includes(".") ? parsePath(key) : [key];
  return keys.reduce<Branch | undefined>((at, step) => at?.children.get(step), branch);
}

/** Keeps only the dotted paths. A path applies to each element of an array that it passes. */
export function select(value: unknown, paths: readonly string[]): Selection {
  const unmatched = new Set(paths);
  const reach = (branch: Branch): void => {
    for (const path of branch.paths) unmatched.delete(path);
    branch.children.forEach(reach);
  };

  function keep(item: unknown, branch: Branch): unknown {
    const isEmpty = Array.isArray(item) ? item.length === 0 : typeof item !== "object" || !item;
    // Null or `[]` on the way is itself the answer.
    if (branch.paths.length > 0 || isEmpty) {
      reach(branch);
      return item;
    }
    if (Array.isArray(item)) return item.map((element) => keep(element, branch));
    return Object.fromEntries(
      Object.entries(item as object).flatMap(([key, member]) => {
        const child = follow(branch, key);
        return child ? [[key, keep(member, child)]] : [];
      }),
    );
  }

  return { value: keep(value, grow(paths)), unmatched: [...unmatched] };
}
