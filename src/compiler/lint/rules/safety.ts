import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas } from "../../api/schema/schema.js";
import { isClearWrite } from "../../plan/effects/effects.js";
import type { Server, ToolPlan } from "../../plan/server.js";
import { snakeCase } from "../../../base/case.js";
import { about, type RawFinding } from "../finding.js";

const CODE_ARGUMENT =
  /^(?:raw_)?(?:sql|graphql|cypher|shell|bash)(?:_(?:query|statement|text|command|script))?$/;
const CARRIER = /^(?:q|query|statement|command|cmd|script|code|expression|text|input|body)$/;
const RUNS_CODE =
  /(?:^|_)(?:sql|shell|bash|eval|graphql)(?:_|$)|(?:^|_)(?:run|exec|execute|raw)_(?:command|cmd|script|code|statement)/;
const SAYS_CODE =
  /\b(?:raw|arbitrary|any|runs?|executes?)(?: an?| the)?(?: \w+)? (?:SQL|shell|GraphQL|script)\b|\b(?:arbitrary|any) (?:code|commands?)\b|(?:任意|执行|原生|自定义).{0,6}(?:SQL|shell|脚本|命令)/i;

export function* checkSafety({ tools, schemas }: Server): Iterable<RawFinding> {
  for (const tool of tools) {
    if (!tool.listing.confirm && tool.effects.hazard === "deletes") {
      yield about(tool, {
        at: ["confirm"],
        code: "unconfirmed-destructive",
        message: "deletes, and runs without asking the user to confirm.",
        fix: "Set `confirm: true`.",
      });
    }
    const write = hiddenWrite(tool);
    if (write !== undefined) {
      yield about(tool, {
        at: ["readOnly"],
        code: "read-only-writes",
        message: `is marked read-only, but can call ${write}. MCP_READ_ONLY lets it run, and hosts may not ask first.`,
        fix: "Remove `readOnly`, or move the write to a tool of its own.",
      });
    }
    if (tool.effects.isDoubtfulRead) {
      yield about(tool, {
        severity: "info",
        code: "unknown-effect",
        message: tool.listing.definition.annotations.readOnlyHint
          ? "counts as read-only because it is a GET, with no other sign either way."
          : "is named as a query, but counts as a write, since nothing shows that it only reads.",
        fix: "Set `readOnly: true` if it only reads, or `readOnly: false` if it changes something.",
      });
    }
    const carrier = catchAllArgument(tool, schemas);
    if (carrier !== undefined) {
      yield about(tool, {
        code: "catch-all-tool",
        message: `is a catch-all: it runs whatever the model writes in ${carrier}, so no schema or approval can limit it.`,
        fix: "Replace it with a narrow tool for each task, with typed arguments.",
      });
    }
  }
}

function hiddenWrite({ listing, operation, handler }: ToolPlan): string | undefined {
  if (!listing.definition.annotations.readOnlyHint) return undefined;
  return [operation, ...(handler?.uses ?? [])].find((each) => each && isClearWrite(each.source))
    ?.source.route;
}

/** The free text through which a tool takes a query language, a command or a whole request. */
function catchAllArgument(tool: ToolPlan, named: NamedSchemas): string | undefined {
  const { properties } = tool.input;
  const takesMethod = properties.some(({ name }) => /^(?:http_?)?method$/i.test(name));
  return properties.find(({ name, schema: given, required }) => {
    const schema = resolve(given, named);
    if (schema.kind !== "string" || schema.pattern) return false;
    const plain = snakeCase(name);
    if (CODE_ARGUMENT.test(plain)) return true;
    if (takesMethod && required && /^(?:url|path|endpoint)$/.test(plain)) return true;
    if (!CARRIER.test(plain)) return false;
    const [opening] = tool.listing.definition.description.split("\n");
    const said = `${opening}\n${schema.description ?? ""}`;
    return (
      RUNS_CODE.test(tool.name) || SAYS_CODE.test(said) || /\bSQL\b/.test(schema.description ?? "")
    );
  })?.name;
}
