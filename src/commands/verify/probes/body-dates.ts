import { isFields } from "../../../base/fields.js";
import { someOf } from "../../../base/plural.js";
import { apiPath } from "../../../compiler/manifest/manifest.js";
import { datePattern } from "../../../wire/dates/pattern.js";
import { dateTargetOf } from "../arguments.js";
import { apiOfTool } from "../project.js";
import type { Run } from "../run.js";
import type { Specimen } from "../values.js";

const FORMATS = ["yyyy-MM-dd HH:mm:ss", "yyyy/MM/dd HH:mm:ss", "yyyy-MM-dd HH:mm"];

/** No read can try a write's dates, but a service reads a JSON field in the form that it writes it. */
export function probeBodyDates(run: Run, api: string | undefined, calls: Specimen[]): void {
  const { server } = run.project;
  const dates = server.tools
    .filter((tool) => apiOfTool(tool) === api && !tool.handler)
    .flatMap((tool) => run.values.leaves(tool).map((leaf) => ({ tool, leaf })))
    .filter(({ tool, leaf }) => {
      const isUnset = dateTargetOf(leaf, tool, server)?.format === undefined;
      return leaf.item.kind === "string" && leaf.item.format === "date-time" && isUnset;
    });
  const written = new Map(dates.map(({ leaf }) => [leaf.name, new Set<string>()]));
  const visit = (value: unknown, name = ""): void => {
    if (typeof value === "string" && value !== "") written.get(name)?.add(value);
    else if (Array.isArray(value)) for (const item of value) visit(item, name);
    else if (isFields(value)) for (const [key, inner] of Object.entries(value)) visit(inner, key);
  };
  for (const { answer } of calls) if (answer.ok) visit(answer.value);

  for (const format of FORMATS) {
    const pattern = datePattern(format);
    const agrees = (name: string): boolean =>
      [...written.get(name)!].every((text) => pattern.matches(text));
    const inJson = dates.filter(
      ({ tool, leaf }) =>
        leaf.place === "body" && tool.operation?.data.body?.mediaType.includes("json"),
    );
    const shown = inJson.filter(
      ({ leaf }) => written.get(leaf.name)!.size > 0 && agrees(leaf.name),
    );
    if (shown.length === 0) continue;
    // A query has a format of its own, which the API's setting would change too.
    const isGeneral = inJson.length === dates.length && [...written.keys()].every(agrees);
    const names = [...new Set(shown.map(({ leaf }) => leaf.name))];
    run.report({
      code: "date-format",
      message: `The API writes ${someOf(names)} as ${format}, and would be sent ISO 8601.`,
      fix: `Set dates: { format: "${format}" } ${isGeneral ? "on the API" : "on those arguments"} in mcp.yaml.`,
      mends: isGeneral
        ? [{ path: [...apiPath(api), "dates", "format"], value: format }]
        : shown.map(({ tool, leaf }) => ({
            path: ["tools", tool.name, "args", leaf.argument, "dates"],
            value: { format },
          })),
    });
  }
}
