import { createHash } from "node:crypto";
import type { NamedSchemas } from "../../api/schema/schema.js";
import { nameAt } from "../../api/schema/lowering.js";
import { portableStem } from "../../plan/naming/file-names.js";
import { kebabCase, pascalCase } from "../../../base/case.js";
import { pointerKeys } from "../../../base/json.js";
import { sortedBy } from "../../../base/order.js";

export interface SchemaName {
  identifier: string;
  /** For the request's form, where it differs from the reply's. */
  inputIdentifier: string;
  path: string;
}

const LONGEST = 160;
// Windows limits a whole path to 260 characters.
const LONGEST_STEM = 72;

/** Names that generated code and handlers expect to mean the global, or an import. */
const TAKEN = (
  "Array Awaited Boolean Date Error File FileArgument Function Infinity JSON Map " +
  "NaN Number Object Omit Partial Pick Promise Record RegExp Required Set String Symbol URL"
).split(" ");

/** Parts of a pointer that say where a schema stands, not what it is. */
const STRUCTURE =
  /^(?:components|schemas?|paths|properties|content|definitions|\$defs|allOf|anyOf|oneOf|\d+|\w+\/\S+|\*\/\*)$/;

/** An identifier and a file for every named schema, whatever order they came in. */
export function nameSchemas(
  named: NamedSchemas,
  reserved: readonly string[],
): Map<string, SchemaName> {
  const unavailable = new Set([...TAKEN, ...reserved]);
  const wishes = [...named.keys()].map((key) => {
    const wish = wishFor(key, named, new Set())
      .slice(0, LONGEST)
      .replace(/^(?=\d|$)/, "Schema");
    return { key, wish: unavailable.has(wish) ? `${wish}Model` : wish };
  });

  const identifiers = new Set(unavailable);
  const stems = new Set<string>();
  // A schema that already has the name keeps it, so the arrival of a look-alike renames nothing.
  const settled = sortedBy(wishes, ({ key, wish }) => `${Number(key !== wish)}${key}`).map(
    ({ key, wish }) => {
      const isFree = !identifiers.has(wish) && !stems.has(stemOf(wish));
      const identifier = isFree ? wish : `${wish}_${digest(key)}`;
      identifiers.add(identifier);
      stems.add(stemOf(identifier));
      return { key, identifier };
    },
  );
  return new Map(
    settled.map(({ key, identifier }) => {
      const inputIdentifier =
        [`${identifier}Input`, `${identifier}AsInput`].find((each) => !identifiers.has(each)) ??
        `${identifier}Input_${digest(key)}`;
      identifiers.add(inputIdentifier);
      const path = `src/generated/schemas/${stemOf(identifier)}.ts`;
      return [key, { identifier, inputIdentifier, path }];
    }),
  );
}

function stemOf(identifier: string): string {
  const stem = kebabCase(identifier.replace(/_\w+$/, ""));
  const suffix =
    /_(\w+)$/.exec(identifier)?.[1] ?? (stem.length > LONGEST_STEM ? digest(identifier) : "");
  return suffix ? `${stem.slice(0, LONGEST_STEM).replace(/-$/, "")}-${suffix}` : portableStem(stem);
}

function digest(key: string): string {
  return createHash("sha256").update(key).digest("hex").slice(0, 6);
}

function wishFor(key: string, named: NamedSchemas, visiting: Set<string>): string {
  const api = apiOf(key);
  return pascalCase(api ?? "") + ownWish(key, named, visiting);
}

function apiOf(key: string): string | undefined {
  return /^([a-z][a-z\d_]*)::/.exec(key)?.[1];
}

function ownWish(key: string, named: NamedSchemas, visiting: Set<string>): string {
  const api = apiOf(key);
  const name = api === undefined ? key : key.slice(`${api}::`.length);
  if (/^[A-Z][A-Za-z\d]*$/.test(name)) return name;
  if (name.startsWith("#/")) return placeName(name.slice(1), api, named, visiting);
  const own = pascalCase(name);
  const usedAt = named.get(key)?.usedAt ?? [];
  if (!/[^\p{Script=Latin}\P{L}]/u.test(key) || visiting.has(key)) return own;

  // The letters that say what it is cannot be in an identifier, so its use has to say it.
  const rank = (pointer: string): string =>
    `${Number(!pointer.startsWith("/paths/"))}${String(pointer.split("/")[2]?.length).padStart(4, "0")}${pointer}`;
  const [use] = sortedBy(usedAt, rank);
  const place = use === undefined ? "" : placeName(use, api, named, visiting.add(key));
  return place.includes(own) ? place : place + own;
}

/** `/paths/~1users~1{id}/get/responses/200/...` gives `GetUsersByIdReply`. */
function placeName(
  pointer: string,
  api: string | undefined,
  named: NamedSchemas,
  visiting: Set<string>,
): string {
  const [root = "", section = "", owner = "", ...rest] = pointerKeys(pointer);
  const tail = (keys: string[]): string =>
    keys
      .filter((key, index) => keys[index - 1] === "properties" || !STRUCTURE.test(key))
      .map((key) => ROLES.get(key) ?? pascalCase(key))
      .join("");
  if (root === "paths")
    return pascalCase(`${owner} ${section.replaceAll("{", "by ")}`) + tail(rest);
  if (root !== "components" || section !== "schemas") return tail([root, section, owner, ...rest]);
  const ownerKey = nameAt(pointer.split("/").slice(0, 4).join("/"), api);
  return ownWish(ownerKey, named, visiting) + tail(rest);
}

const ROLES = new Map([
  ["requestBody", "Request"],
  ["responses", "Reply"],
  ["parameters", "Parameter"],
  ["items", "Item"],
  ["additionalProperties", "Value"],
]);
