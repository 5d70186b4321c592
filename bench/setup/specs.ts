import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { CACHE, npm, progress, run } from "./commands.js";
import { peerFile } from "./peers.js";

const GITHUB_PACKAGE = "@octokit/openapi@24.0.0";
const GITHUB_FILE = "package/generated/api.github.com.json";

export type SpecName = "petstore" | "github";
export type Specs = Record<SpecName, string>;

export function findSpecs(github: string | undefined): Specs {
  return {
    petstore: peerFile("@readme/oas-examples", "3.0/json/petstore.json"),
    github: findGitHub(github),
  };
}

export function findGitHub(given: string | undefined): string {
  if (given !== undefined && !existsSync(given)) throw new Error(`${given} does not exist.`);
  return given === undefined ? downloadGitHub() : resolve(given);
}

/** The package unpacks to over 400 MB, so one file is taken from its archive. */
function downloadGitHub(): string {
  const spec = join(CACHE, "github.json");
  if (existsSync(spec)) return spec;
  mkdirSync(CACHE, { recursive: true });
  progress(`Fetching GitHub's spec from ${GITHUB_PACKAGE}`);
  const archive = npm(["pack", "--silent", GITHUB_PACKAGE], CACHE).trim();
  run("tar", ["-xzf", archive, GITHUB_FILE], { cwd: CACHE });
  renameSync(join(CACHE, GITHUB_FILE), spec);
  for (const path of [archive, "package"]) rmSync(join(CACHE, path), { recursive: true });
  return spec;
}
