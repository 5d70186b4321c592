import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installOnce, installTools } from "../../support/install.js";
import { REPO, run, succeed } from "../../support/project.js";

export const TOOLS = fileURLToPath(new URL("tools", import.meta.url));

const MODULES = join(TOOLS, "node_modules");
const VENV = join(REPO, ".cache", "interop-venv");

export const CONFORMANCE = join(MODULES, "@modelcontextprotocol/conformance/dist/index.js");
export const INSPECTOR = join(
  MODULES,
  "@modelcontextprotocol/inspector/clients/launcher/build/index.js",
);

/** Installs the npm tools, and gives the Node 22 that they run on. Servers stay on the caller's Node. */
export async function installNodeTools(): Promise<string> {
  await installTools(TOOLS);
  return join(MODULES, "node", "bin", "node");
}

/** Gives a Python that has the MCP SDK. It needs `python3`, 3.10 or later, with `venv`. */
export async function installPython(): Promise<string> {
  const python = join(VENV, "bin", "python");
  const requirements = join(TOOLS, "requirements.txt");
  await installOnce(requirements, VENV, async () => {
    await succeed(run("python3", ["-m", "venv", "--clear", VENV]));
    await succeed(run(python, ["-m", "pip", "install", "--quiet", "-r", requirements]));
  });
  return python;
}
