import { BUILDER_NAMES } from "../../conventions/runtime-package.js";
import type { ToolPlan } from "../plan/server.js";
import { camelCase, pascalCase, snakeCase } from "../../base/case.js";
import { Code, CodeFile, docComment } from "./code.js";
import { expanded, needsName, operationLiteral, operationType } from "./operation.js";
import type { Output } from "./output.js";
import { capabilityModule, listingModule, RUNTIME, toolsModule } from "./paths.js";
import type { SchemaEmitter } from "./schema/emitter.js";
import { groupBy, sortedBy } from "../../base/order.js";
import { sharingJson } from "./json.js";

/** At this depth of a listing file, each argument has one line. */
const ARGUMENT_DEPTH = 5;

export interface PlannedGroup {
  tag: string;
  file: string;
  tools: ToolPlan[];
}

export function groupTools(tools: readonly ToolPlan[]): PlannedGroup[] {
  const groups = [...groupBy(tools, ({ group }) => group.file)];
  return sortedBy(groups, ([file]) => file).map(([file, members]) => ({
    tag: members[0]?.group.tag ?? file,
    file,
    tools: members,
  }));
}

/** The names of the reply types that tools' modules declare, which no schema may take. */
export function replyTypeNames(tools: readonly ToolPlan[]): string[] {
  return tools
    .filter(({ operation }) => needsName(operation?.reply))
    .map(({ name }) => `${pascalCase(name)}Reply`);
}

/** A tag's tools as code, and what `tools/list` says of them as JSON. Only a user's code needs replies typed. */
export function emitToolGroup(
  { file: stem, tools }: PlannedGroup,
  schemas: SchemaEmitter,
  output: Output,
  imported: ReadonlySet<string>,
): void {
  const file = new CodeFile(toolsModule(stem));
  const taken = new Set([
    ...BUILDER_NAMES,
    ...tools.filter(({ handler }) => handler).map(toolConstant),
  ]);
  const members = tools.map((tool) => {
    if (tool.handler || !tool.operation) {
      return [
        tool.name,
        new Code(file.use(toolConstant(tool), capabilityModule("tools", tool))),
      ] as const;
    }
    // `get_v2` and `get_v_2` are one name in camel case, so the later keeps its underscores.
    const isFree = !taken.has(toolConstant(tool));
    const constant = isFree ? toolConstant(tool) : `${tool.name}_tool`;
    taken.add(constant);
    const type = operationType(
      imported.has(file.path) ? tool.operation.reply : undefined,
      isFree ? `${pascalCase(tool.name)}Reply` : `${tool.name}_Reply`,
      file,
      schemas,
    );
    const comment = docComment(tool.listing.definition.title);
    file.add(
      `${comment}export const ${constant}: ${type} = ${operationLiteral(tool.operation, file, schemas)};`,
    );
    return [tool.name, new Code(constant)] as const;
  });
  const type = `Record<string, ${file.useType("Tool", RUNTIME.generated)}>`;
  file.add(`export const tools: ${type} = ${expanded(file.literal(Object.fromEntries(members)))};`);
  output.code(file);
  const listings = tools.map(({ listing }) => listing);
  output.text(listingModule(stem), `${sharingJson(listings, ARGUMENT_DEPTH)}\n`);
}

/** A single word may be a keyword, such as `delete`. A handled tool is imported, so its name must be unique as it is. */
export function toolConstant({ name, handler }: Pick<ToolPlan, "name" | "handler">): string {
  const camel = camelCase(name);
  if (handler) return snakeCase(camel) === name ? `${camel}Tool` : `${name}_handled`;
  return /[A-Z]/.test(camel) ? camel : `${camel}Tool`;
}
