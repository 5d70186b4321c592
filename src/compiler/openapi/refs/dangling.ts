import { setOwn } from "../../../base/json.js";
import { groupBy } from "../../../base/order.js";
import { roleAt } from "../fields.js";
import type { ObjectIndex, SpecDraft } from "../object-index.js";
import { replaceContents } from "../objects.js";
import { pointerOf, type Position } from "../walk.js";
import type { Loader } from "./loader.js";
import { Resolver, splitRef } from "./resolver.js";

const CONSEQUENCES: Record<string, string> = {
  schema: "Any value is accepted there.",
  requestBody: "Any JSON body is accepted.",
  response: "The reply is left untyped.",
  parameter: "The parameter is left out.",
  pathItem: "The operations of this path are missing.",
};

/** Reports each `$ref` that leads nowhere, and replaces it with an object that allows anything. */
export function replaceDangling(draft: SpecDraft, dangling: Position[], loader: Loader): void {
  const { index, sourceMap } = draft;
  const resolver = new Resolver(draft);
  let needed: Set<string> | undefined;
  for (const position of dangling) {
    if (isUpload(position)) continue;
    const ref = String(position.node.$ref);
    const [address, fragment] = splitRef(ref);
    const unread = loader.unread.get(address);
    const name = loader.nameOf(address) + (fragment && `#${fragment}`);
    const pointer = pointerOf(position);
    const fatal =
      unread?.fatal &&
      affectsCalls(position) &&
      (needed ??= neededParts(index)).has(partOf(pointer));
    const { line, column } = unread?.problem.location ?? {};
    const cause = unread
      ? `The $ref to ${name} was not read. ${line ? `Line ${line}, column ${column}: ` : ""}${unread.problem.message}`
      : `The $ref to ${name} ${faultOf(position, resolver)}.`;
    sourceMap.report({
      severity: fatal ? "error" : "warning",
      code: unread?.fatal ? unread.problem.code : "dangling-ref",
      message: fatal
        ? cause
        : `${cause} ${CONSEQUENCES[position.kind ?? ""] ?? "That part is left out."}`,
      fix: unread?.problem.fix ?? "Define what it refers to, or correct the $ref.",
      location: { pointer },
    });
  }

  const irreplaceable = dangling.filter((position) => !replace(position));
  remove(irreplaceable, index);
}

function faultOf(position: Position, resolver: Resolver): string {
  const target = resolver.resolve(String(position.node.$ref), position);
  if (target === undefined) return "leads nowhere";
  const [found, wanted] = [roleAt(target), position.kind ?? roleAt(pointerOf(position))];
  if (found === wanted) return "leads only back to itself";
  return `leads to the wrong kind of thing (${found ?? "data"}, not ${wanted ?? "data"})`;
}

/** Removes each node, and in turn every `$ref` to a component that was removed. */
function remove(positions: Position[], index: ObjectIndex): void {
  const users = groupBy(index.refs, ({ node }) => String(node.$ref));
  const removed = new Set(positions);
  for (const position of removed) {
    // Null keeps the other entries of a list in place. Indexing again removes it.
    if (position.parent) setOwn(position.parent.node, String(position.key), null);
    for (const user of users.get(`#${pointerOf(position)}`) ?? []) removed.add(user);
  }
}

/** Springfox refers to Spring's upload types and never defines them. */
function isUpload({ node, kind }: Position): boolean {
  return kind === "schema" && /\/(MultipartFile|FilePart)$/.test(String(node.$ref));
}

function replace(position: Position): boolean {
  const { node, kind } = position;
  const { $ref: _, ...rest } = node;
  if (isUpload(position)) replaceContents(node, { ...rest, type: "file" });
  else if (kind === "schema") replaceContents(node, { ...rest, "x-unresolved": true });
  else if (kind === "requestBody")
    replaceContents(node, { content: { "application/json": { schema: {} } }, ...rest });
  else if (kind === "operation")
    replaceContents(node, { ...rest, "x-unsupported": "its $ref leads nowhere" });
  else if (kind === "response" || kind === "pathItem" || kind === "mediaType") delete node.$ref;
  else return false;
  return true;
}

/** Examples, links, callbacks and prose play no part in a call. */
function affectsCalls(position: Position | undefined): boolean {
  if (!position) return true;
  const isDocumentation =
    ["example", "link", "callback"].includes(position.kind ?? "") ||
    (!position.kind && position.key === "description");
  return !isDocumentation && affectsCalls(position.parent);
}

/** The component that a pointer lies in, or else its top-level section. */
function partOf(pointer: string): string {
  return /^\/components\/[^/]+\/[^/]+|^\/[^/]*/.exec(pointer)?.[0] ?? "";
}

function neededParts(index: ObjectIndex): Set<string> {
  const uses = groupBy(index.refs.filter(affectsCalls), (ref) => partOf(pointerOf(ref)));
  const needed = new Set(["/paths", "/components"]);
  for (const part of needed)
    for (const { node } of uses.get(part) ?? []) needed.add(String(node.$ref).slice(1));
  return needed;
}
