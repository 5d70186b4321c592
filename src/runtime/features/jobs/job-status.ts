import type { Operation } from "../../../contract/operation.js";
import type { Caller } from "../../base/caller.js";
import type { Outcome } from "../../shape/outcome.js";
import type { Arguments } from "../../core/call.js";
import type { ToolRegistry } from "../../core/capabilities/tool-registry.js";

/** Adds to the note on an unfinished job the call that reads its status, since a model cannot open a URL. */
export async function withStatusCall(
  outcome: Outcome,
  { api }: Operation,
  registry: ToolRegistry,
  caller: Caller,
): Promise<Outcome> {
  const { statusPath = "", notes } = outcome;
  const job = notes?._job as { hint: string };
  const next = await callOf(new URL(statusPath, "http://api.invalid"), api, registry, caller);
  const way = next
    ? `Call ${next.name} with the arguments in \`next\` to see how the job ends.`
    : "No tool reads its status address, so look for its outcome later with a read-only tool.";
  return { ...outcome, notes: { ...notes, _job: { ...job, hint: `${job.hint} ${way}`, next } } };
}

async function callOf(
  url: URL,
  api: string | undefined,
  registry: ToolRegistry,
  caller: Caller,
): Promise<{ name: string; arguments: Arguments } | undefined> {
  const matches = (await registry.allowed(caller)).flatMap(({ route = "", definition }) => {
    const template = /(?:^| )GET (\/[^?]*)/.exec(route)?.[1];
    const values = template && definition.annotations.readOnlyHint && match(template, url.pathname);
    return values ? [{ definition, values }] : [];
  });
  // `/jobs/latest` describes an address better than `/jobs/{id}`.
  for (const { definition, values } of matches.toSorted((a, b) => a.values.size - b.values.size)) {
    const tool = await registry.load(definition.name);
    const operation = "handler" in tool ? tool.operation : tool;
    if (!operation || operation.api !== api) continue;
    const schemas = (definition.inputSchema.properties ?? {}) as Record<string, { type?: string }>;
    const given = (operation.parameters ?? []).flatMap(({ name, in: place, argument = name }) => {
      const text = place === "path" ? values.get(name) : url.searchParams.get(name);
      if (text == null || !Object.hasOwn(schemas, argument)) return [];
      const isNumber = ["integer", "number"].includes(schemas[argument]?.type ?? "");
      return [[argument, isNumber ? Number(text) : text] as const];
    });
    return { name: definition.name, arguments: Object.fromEntries(given) };
  }
  return undefined;
}

/** The values of a path template's variables, if the path fits it. */
function match(template: string, path: string): Map<string, string> | undefined {
  const pieces = template.replace(/\/$/, "").split(/\{([^}]+)\}/);
  const pattern = pieces
    .map((piece, index) => (index % 2 ? "([^/]+)" : piece.replace(/[^\w/]/g, "\\$&")))
    .join("");
  const [whole, ...values] = new RegExp(`^${pattern}/?$`).exec(path) ?? [];
  if (whole === undefined) return undefined;
  const decode = (text: string): string =>
    new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? text;
  return new Map(values.map((value, index) => [pieces[index * 2 + 1] ?? "", decode(value)]));
}
