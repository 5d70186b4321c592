import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { roleAt } from "../fields.js";
import { replaceContents, setOwn } from "../objects.js";
import { pointerOf, type Site, type Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";
import { type Resolver, splitRef } from "./resolver.js";

/** Why a file could not be bundled. It stops the run only if `fatal` and an operation needs the file. */
export interface Unread {
  problem: Diagnostic;
  fatal: boolean;
}

/** What bundling left behind, by the absolute address that it wrote into each `$ref`. */
export interface Externals {
  unread: ReadonlyMap<string, Unread>;
  nameOf(address: string): string;
}

const CONSEQUENCES: Record<string, string> = {
  schema: "Any value is accepted there.",
  requestBody: "Any JSON body is accepted.",
  response: "The reply is left untyped.",
  parameter: "The parameter is left out.",
  pathItem: "The operations of this path are missing.",
};

/** Reports each `$ref` that leads nowhere, and puts the loosest thing of its kind in its place. */
export function loosenDangling(
  survey: Survey,
  dangling: Site[],
  resolver: Resolver,
  externals: Externals,
  trail: Trail,
): void {
  let needed: Set<string> | undefined;
  for (const site of dangling) {
    if (isUpload(site)) continue;
    const ref = String(site.node.$ref);
    const [address, fragment] = splitRef(ref);
    const unread = externals.unread.get(address);
    const name = externals.nameOf(address) + (fragment && `#${fragment}`);
    const pointer = pointerOf(site);
    const fatal =
      unread?.fatal && matters(site) && (needed ??= neededParts(survey)).has(partOf(pointer));
    const { line, column } = unread?.problem.location ?? {};
    const cause = unread
      ? `The $ref to ${name} was not read. ${line ? `Line ${line}, column ${column}: ` : ""}${unread.problem.message}`
      : `The $ref to ${name} ${faultOf(site, resolver)}.`;
    trail.report({
      severity: fatal ? "error" : "warning",
      code: unread?.fatal ? unread.problem.code : "dangling-ref",
      message: fatal
        ? cause
        : `${cause} ${CONSEQUENCES[site.kind ?? ""] ?? "That part is left out."}`,
      fix: unread?.problem.fix ?? "Define what it refers to, or correct the $ref.",
      location: { pointer },
    });
  }

  remove(
    dangling.filter((site) => !loosen(site)),
    survey,
  );
}

function faultOf(site: Site, resolver: Resolver): string {
  const target = resolver.resolve(String(site.node.$ref), site);
  if (target === undefined) return "leads nowhere";
  const [found, wanted] = [roleAt(target), site.kind ?? roleAt(pointerOf(site))];
  if (found === wanted) return "leads only back to itself";
  return `leads to the wrong kind of thing (${found ?? "data"}, not ${wanted ?? "data"})`;
}

/** Removes each site, and in turn every `$ref` to a component that was removed. */
function remove(sites: Site[], survey: Survey): void {
  if (sites.length === 0) return;
  const users = new Map<unknown, Site[]>();
  for (const site of survey.refs) {
    const known = users.get(site.node.$ref);
    if (known) known.push(site);
    else users.set(site.node.$ref, [site]);
  }
  const removed = new Set(sites);
  for (const site of removed) {
    // Null keeps the positions in a list. The next survey takes it out.
    if (site.parent) setOwn(site.parent.node, String(site.key), null);
    for (const user of users.get(`#${pointerOf(site)}`) ?? []) removed.add(user);
  }
}

/** Springfox refers to Spring's upload types and never defines them. */
function isUpload({ node, kind }: Site): boolean {
  return kind === "schema" && /\/(MultipartFile|FilePart)$/.test(String(node.$ref));
}

function loosen(site: Site): boolean {
  const { node, kind } = site;
  const { $ref: _, ...rest } = node;
  if (isUpload(site)) replaceContents(node, { ...rest, type: "file" });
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
function matters(site: Site | undefined): boolean {
  if (!site) return true;
  const aside =
    ["example", "link", "callback"].includes(site.kind ?? "") ||
    (!site.kind && site.key === "description");
  return !aside && matters(site.parent);
}

/** The component that a pointer lies in, or else its top-level section. */
function partOf(pointer: string): string {
  return /^\/components\/[^/]+\/[^/]+|^\/[^/]*/.exec(pointer)?.[0] ?? "";
}

function neededParts(survey: Survey): Set<string> {
  const uses = new Map<string, Set<string>>();
  for (const site of survey.refs.filter(matters)) {
    const part = partOf(pointerOf(site));
    uses.set(part, (uses.get(part) ?? new Set<string>()).add(String(site.node.$ref).slice(1)));
  }
  const needed = new Set(["/paths", "/components"]);
  for (const part of needed) for (const used of uses.get(part) ?? []) needed.add(used);
  return needed;
}
