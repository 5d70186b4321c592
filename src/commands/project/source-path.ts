import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isUrl, publicUrl } from "../../compiler/input/url.js";

/** A source as the manifest in `root` names it: a URL without its secrets, or a path from `root` with `/`. */
export function sourceFrom(root: string, source: string, cwd: string): string {
  if (isUrl(source)) return publicUrl(source);
  const target = resolve(cwd, source);
  const path = relative(throughLinks(root), join(throughLinks(dirname(target)), basename(target)));
  return path.replaceAll(sep, "/") || ".";
}

/** `..` is taken from a folder's real place, which matters for a path that is not made yet. */
export function throughLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path));
}
