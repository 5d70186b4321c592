import { isAbsolute, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies under it, going by their names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
