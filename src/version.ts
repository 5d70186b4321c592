import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const PACKAGE_ROOT: string = fileURLToPath(new URL("..", import.meta.url));

interface OwnPackage {
  name: string;
  version: string;
  files: string[];
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

export const OWN_PACKAGE = JSON.parse(
  readFileSync(new URL("../package.json", import.meta.url), "utf8"),
) as OwnPackage;

export const VERSION: string = OWN_PACKAGE.version;

/** The name that `npm pack` gives this package. */
export const TARBALL = `${OWN_PACKAGE.name}-${VERSION}.tgz`;
