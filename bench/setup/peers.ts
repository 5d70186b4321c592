import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, npm, progress, run } from "./commands.js";

const PACKAGES = {
  "openapi-mcp-generator": "4.0.1",
  "@ivotoby/openapi-mcp-server": "1.16.1",
  // It holds the Petstore spec.
  "@readme/oas-examples": "8.2.2",
  "gpt-tokenizer": "4.1.2",
};

const FASTMCP = "4.2.12";

export const PEERS = join(CACHE, "peers");

export function peerFile(name: keyof typeof PACKAGES, path: string): string {
  return join(PEERS, "node_modules", name, path);
}

export function installPeers(): void {
  const wanted = JSON.stringify({ private: true, dependencies: PACKAGES }, null, 2);
  const installed = join(PEERS, "installed.json");
  if (existsSync(installed) && readFileSync(installed, "utf8") === wanted) return;
  progress("Installing the peers");
  mkdirSync(PEERS, { recursive: true });
  writeFileSync(join(PEERS, "package.json"), wanted);
  npm(["install", "--ignore-scripts"], PEERS);
  writeFileSync(installed, wanted);
}

/** Gives the Python that has it. */
export function installFastMcp(): string {
  const folder = join(CACHE, `fastmcp-${FASTMCP}`);
  const python = join(folder, "bin", "python");
  if (existsSync(join(folder, "bin", "fastmcp"))) return python;
  progress("Installing FastMCP");
  run("python3", ["-m", "venv", folder]);
  run(python, ["-m", "pip", "install", "--quiet", `fastmcp==${FASTMCP}`]);
  return python;
}
