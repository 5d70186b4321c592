import type { Server, ToolPlan } from "../../plan/server.js";
import { builtinTools } from "../../../conventions/builtins.js";
import { about, aboutServer, listedTools, type RawFinding } from "../finding.js";

const MOST_LISTED = 20;

const DOCUMENT_NAME =
  /(?:^|_)(?:docs?|document(?:ation)?|guide(?:lines?)?|manual|handbook|readme|faq|glossary|changelog|terms|terms_of_\w+|privacy_policy)(?:_text)?$/;
const DOCUMENT_TEXT =
  /^[^，。,\n]{0,20}(?:手册|指南|说明书|文档|全文|须知|术语表)(?:[，。,\n（(]|$)/;
const DOCUMENT_MEDIA = /^(?:text\/markdown|application\/pdf)\b/;

export function* checkSurface(server: Server): Iterable<RawFinding> {
  const isSearch = server.toolMode === "search";
  const listed = listedTools(server).length + builtinTools(server.toolMode, server.builtins).length;
  if (listed > MOST_LISTED) {
    yield aboutServer(["tools"], {
      code: "too-many-tools",
      message: `${listed} tools are listed. With more than ${MOST_LISTED}, models choose the wrong one more often.`,
      fix: isSearch
        ? "Remove `pinned` from all but the tools that most tasks need."
        : "Move those that no task needs to `skip`, or run the server with MCP_TOOLS=search.",
    });
  }

  const served = new Set(server.resources.map(({ operation }) => operation?.source.route));
  for (const tool of server.tools) {
    if (!readsDocument(tool) || (tool.operation && served.has(tool.operation.source.route)))
      continue;
    // With a required argument, the model may have to choose the document, which needs a tool.
    const isFixed = !tool.input.properties.some(({ required }) => required);
    yield about(tool, {
      severity: isFixed ? "warning" : "info",
      code: isFixed ? "document-as-tool" : "possible-resource",
      message: "returns a document, which is better served as a resource.",
      fix: "Move the entry under `resources`, so that the application can load it as context.",
    });
  }
}

function readsDocument({ name, listing, operation, input }: ToolPlan): boolean {
  const { annotations, description } = listing.definition;
  if (!annotations.readOnlyHint || input.properties.length > 2) return false;
  if (/(?:^|_)(?:list|search|find|count|check)_/.test(name)) return false;
  const media = operation?.source.reply.mediaTypes ?? [];
  return (
    DOCUMENT_NAME.test(name) ||
    DOCUMENT_TEXT.test(description) ||
    (media.length > 0 && media.every((type) => DOCUMENT_MEDIA.test(type)))
  );
}
