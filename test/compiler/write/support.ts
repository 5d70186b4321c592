import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { onTestFinished } from "vitest";
import { KilnError } from "../../../src/compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../../src/compiler/emit/output.js";
import type { Server } from "../../../src/compiler/plan/server.js";

export const EMPTY_SERVER: Server = {
  name: "shop",
  toolMode: "list",
  tools: [],
  resources: [],
  prompts: [],
  schemas: new Map(),
};

/** A folder that goes when the test ends. */
export function scratch(): string {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "mcpkiln-sync-")));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function generated(files: Record<string, string>): FileMap {
  return new Map(
    Object.entries(files).map(([path, content]) => [path, { content, owner: "generated" }]),
  );
}

export function put(root: string, path: string, content: string | Uint8Array): void {
  fs.mkdirSync(dirname(join(root, path)), { recursive: true });
  fs.writeFileSync(join(root, path), content);
}

export function read(root: string, path: string): string {
  return fs.readFileSync(join(root, path), "utf8");
}

export function change(root: string, path: string, edit: (text: string) => string): void {
  put(root, path, edit(read(root, path)));
}

export function pathsIn(root: string): string[] {
  return fs
    .readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => fs.lstatSync(join(root, path)).isFile())
    .map((path) => path.replaceAll(sep, "/"))
    .sort();
}

/** Every file's text, by path. */
export function tree(root: string): Record<string, string> {
  return Object.fromEntries(pathsIn(root).map((path) => [path, read(root, path)]));
}

/** Differs after any write, even one of the same bytes. */
export function stamps(root: string): string[] {
  return pathsIn(root).map((path) => {
    const { ino, mtimeNs } = fs.statSync(join(root, path), { bigint: true });
    return `${path} ${ino} ${mtimeNs}`;
  });
}

/** The errors that a run stops with. */
export async function errorsOf(run: Promise<unknown>): Promise<KilnError["diagnostics"]> {
  const error = await run.then(
    () => new Error("The run succeeded."),
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof KilnError)) throw error;
  return error.diagnostics.filter(({ severity }) => severity === "error");
}
