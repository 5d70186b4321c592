import { operationsOf, parametersOf, setParameters } from "../operations.js";
import type { Repair } from "./repair.js";

/** Spring's tools copy a closing `/**` into the spec, where it is no variable. */
export const wildcards: Repair = {
  name: "wildcards",
  summary: "gave a closing ** an argument for the rest of the path",
  apply(document) {
    const renamed = new Map<string, string>();
    for (const site of operationsOf(document)) {
      const { path, operation } = site;
      const name = path.includes("{path}") ? "path_" : "path";
      const filled = path.replace("**", `{${name}}`);
      if (!/^[^*]*\/\*\*$/.test(path) || Object.hasOwn(document.paths, filled)) continue;
      const rest = {
        name,
        in: "path",
        required: true,
        description: "The rest of the path. It may hold slashes.",
        "x-style": "spring",
        schema: { type: "string" },
      };
      setParameters(document, site, [...parametersOf(document, site), rest]);
      if (String(operation["x-unsupported"]).includes("**")) delete operation["x-unsupported"];
      renamed.set(path, filled);
    }
    document.paths = Object.fromEntries(
      Object.entries(document.paths).map(([path, item]) => [renamed.get(path) ?? path, item]),
    );
    return operationsOf(document)
      .filter(({ path }) => [...renamed.values()].includes(path))
      .map(({ pointer }) => pointer);
  },
};
