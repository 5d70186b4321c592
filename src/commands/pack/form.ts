import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { Project } from "./project.js";

/** One way to ship a server. `pack` bundles it into a staging folder, and the form does the rest. */
export interface Form {
  /** The function of the project's runtime that bundles it, and where in the stage. */
  bundler: "bundleServer" | "bundleWorker";
  folder: string;
  /** Throws for a project that this form cannot carry. */
  check?(project: Project): void;
  /** Adds the form's own files to `stage`, and writes what is shipped into `out`. */
  finish(project: Project, stage: string, out: string): Promise<void> | void;
  /** What the user must know or still do. */
  notes(project: Project): string[];
}

export function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(value, undefined, 2)}\n`);
}

/** The files under a folder, relative to it and with `/`. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}
