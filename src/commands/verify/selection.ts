import { parseSelector, selectorsOf } from "../../compiler/api/selector.js";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import type { Server, ToolPlan } from "../../compiler/plan/server.js";
import { apiVariable } from "../../conventions/variables.js";
import { addressOf, apiOfTool, type PlannedProject } from "./project.js";

/** The tools that any of a flag's selectors or tool names picks. Each must pick one. */
export function selectTools({ tools }: Server, selectors: string[], flag: string): ToolPlan[] {
  const picked = selectors.flatMap((text) => {
    const matches = parseSelector(text);
    const found = tools.filter(
      ({ name, operation }) => name === text || (operation && matches(operation.source)),
    );
    if (found.length > 0) return found;
    const known = selectorsOf(tools.flatMap(({ operation }) => operation?.source ?? []));
    throw new UsageError(
      `${flag} ${text} matches no tool.`,
      suggest(text, [...known, ...tools.map(({ name }) => name)]) ??
        'Give a tool\'s name, or a selector such as tag:pets or "GET /pets/**".',
    );
  });
  return tools.filter((tool) => picked.includes(tool));
}

/** Why the sweep does not call a tool. Undefined when there is evidence that it only reads. */
export function reasonToSkip(project: PlannedProject, tool: ToolPlan): string | undefined {
  const { effects, listing, operation, handler } = tool;
  const { answer, evidence } = effects.onlyReads;
  const vouch = "If it only reads, give it readOnly: true.";
  if (answer === "no") return `It writes: ${evidence.reason}.`;
  if (answer === "unknown") return `It may write: ${evidence.reason}. ${vouch}`;
  if (listing.confirm) return "It asks the user before it runs.";
  if (!operation && !handler?.uses.length) return "It calls no API.";
  const { paging, accept, stream, baseUrl = "" } = operation?.data ?? {};
  // A GET that sets something off does not answer with a list.
  const givesList =
    paging || /^\{(?:\w+:\w+,)*(?:result|data|rows|items|list):\[/.test(listing.reply ?? "");
  if (effects.isDoubtfulRead && !givesList) return `Only its method shows that it reads. ${vouch}`;
  if (accept?.includes("text/event-stream") && !stream)
    return "It is a stream, which may never end.";
  const api = apiOfTool(tool);
  const origin = project.env[apiVariable("API_BASE_URL", api)]
    ? undefined
    : URL.parse(baseUrl)?.origin;
  const isElsewhere = origin !== undefined && origin !== addressOf(project, api)?.origin;
  return isElsewhere ? `Its server is another host, ${origin}.` : undefined;
}
