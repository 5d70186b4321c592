import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** The handler that `test/<name>.test.ts` was written for, if its capability has since been removed. */
export function orphanTestedBy(testFile: string): string | undefined {
  const root = dirname(dirname(testFile));
  const name = basename(testFile, ".test.ts");
  const handler = `src/handlers/${name}.ts`;
  const isOrphan =
    existsSync(join(root, handler)) &&
    !existsSync(join(root, `src/generated/handlers/${name}.ts`)) &&
    // Other modules may be kept beside the handlers, and have tests too.
    readFileSync(join(root, handler), "utf8").includes(`/generated/handlers/${name}.js`);
  return isOrphan ? handler : undefined;
}
