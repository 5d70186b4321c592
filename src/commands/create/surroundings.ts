import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../compiler/emit/output.js";
import { CI_FILES, emitProjectFiles, packageName } from "../../compiler/emit/project-files.js";
import { render } from "../../compiler/emit/templates.js";
import type { Server } from "../../compiler/plan/server.js";
import { readIfPresent } from "../../compiler/write/disk.js";
import { TARBALL } from "../../version.js";
import { foldersFrom, installArguments, pathFrom, PNPM_WORKSPACE } from "../project/workspace.js";
import type { Scaffolding } from "./options.js";
import { ownTarball } from "./tarball.js";

export interface Fitted {
  files: FileMap;
  /** Files of the repository or workspace around the project, by absolute path. */
  outside: Map<string, string>;
  diagnostics: Diagnostic[];
}

/** The files that `create` writes once, fitted to the repository and the workspace around the project. */
export async function fitProjectFiles(server: Server, options: Scaffolding): Promise<Fitted> {
  const { root, ci, packageManager, workspace } = options;
  const joined =
    workspace?.isMember && workspace.manager === packageManager ? workspace : undefined;
  const repository = options.git
    ? root
    : (foldersFrom(root).find((each) => existsSync(join(each, ".git"))) ?? workspace?.root ?? root);
  const folder = pathFrom(repository, root);
  const files = await emitProjectFiles(server, {
    packageManager,
    deploy: options.deploy === true,
    ci,
    folder,
    install: installArguments(root, packageManager).join(" "),
    sharesLock: joined !== undefined,
  });
  const fitted: Fitted = { files, outside: new Map(), diagnostics: [] };

  if (packageManager === "pnpm" && !joined)
    files.set(PNPM_WORKSPACE, { content: render(`project/${PNPM_WORKSPACE}`), owner: "user" });
  const settled = joined?.manager === "pnpm" && withEsbuildSettled(joined.root);
  if (settled) fitted.outside.set(join(joined.root, PNPM_WORKSPACE), settled);
  if (!ci) return fitted;

  files.set(`vendor/${TARBALL}`, { content: await ownTarball(), owner: "user" });
  if (folder === "") return fitted;
  // A forge reads CI files only at the root of the repository.
  const usual = CI_FILES[ci];
  let target = join(repository, usual);
  const name = packageName(server.name);
  for (let count = 1; ci === "github" && existsSync(target); count++)
    target = join(target, `../${name}${count > 1 ? `-${count}` : ""}.yml`);
  if (existsSync(target)) {
    fitted.diagnostics.push({
      severity: "warning",
      code: "ci-not-included",
      message: "GitLab reads only this file, so it does not yet run the project's check.",
      fix: `Add to it: include: [{ local: ${JSON.stringify(`${folder}/${usual}`)} }]`,
      location: { file: target },
    });
  } else {
    fitted.outside.set(target, String(files.get(usual)?.content));
    files.delete(usual);
  }
  return fitted;
}

/** pnpm fails every install in a workspace until it is told whether to run esbuild's script, which nothing needs. */
function withEsbuildSettled(workspace: string): string | undefined {
  const [text = "", packageJson] = [PNPM_WORKSPACE, "package.json"].map((file) =>
    readIfPresent(workspace, file)?.toString(),
  );
  const document = parseDocument(text);
  // The older settings belong to a pnpm that only warns, and `allowBuilds` could override them.
  const isSettled = document.has("allowBuilds")
    ? document.hasIn(["allowBuilds", "esbuild"])
    : /BuiltDependencies|dangerouslyAllowAllBuilds/.test(text + packageJson);
  if (isSettled || text === "" || document.errors.length > 0) return undefined;
  if (!document.getIn(["allowBuilds"])) document.delete("allowBuilds");
  document.setIn(["allowBuilds", "esbuild"], false);
  return document
    .toString({ indentSeq: !/^- /m.test(text), lineWidth: 0 })
    .replace(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n");
}
