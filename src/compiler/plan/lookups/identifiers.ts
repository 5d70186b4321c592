import { objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { singular } from "../../../base/singular.js";
import { words } from "../../../base/case.js";
import type { BoundOperation } from "../server.js";

// A kind of thing goes by its words, joined and singular: `readLists` and `readlist` are one kind.

/** An argument that identifies something. */
export interface Need {
  argument: string;
  /** The kinds that it may stand for, likeliest first. */
  kinds: string[];
  /** The path of the collection that it picks from. */
  collection?: string;
}

const ID_WORD = /^(?:ids?|uuid|guid|key|no|number|code|slug|sha|uris?)$/;
/** These say how a collection is read, and not what it holds. */
const READING_WORD =
  /^(?:api|rest|v\d+|search|list|page|query|find|all|json|simple|get|select|by)$/;
const SCHEMA_WORD =
  /^(?:dto|vo|resp|response|object|model|item|simple|simplified|full|minimal|summary|private|public|partial|info|entity|\d+)$/;
const MAX_DEPTH = 3;

function kindsOf(given: string[]): string[] {
  const last = singular(given.at(-1) ?? "");
  const whole = given.slice(0, -1).join("") + last;
  return [...new Set([whole, last])].filter(Boolean);
}

/** The kinds that a path's last segment names, passing over those that only say how it is read. */
function kindsAt(segments: string[]): string[] {
  const subjects = segments.map((each) => words(each).filter((word) => !READING_WORD.test(word)));
  return kindsOf(subjects.findLast((each) => each.length > 0) ?? []);
}

export function needsOf(
  { source: { path }, input, origins }: BoundOperation,
  schemas: NamedSchemas,
): Need[] {
  const segments = path.split("/");
  return input.properties.flatMap(({ name: argument, required, schema }): Need[] => {
    const resolved = resolve(schema, schemas);
    // The schema already lists its values.
    if (resolve(resolved.kind === "array" ? resolved.items : resolved, schemas).kind === "enum")
      return [];
    const origin = origins[argument] ?? "";
    const wireName = origin.slice(origin.indexOf(".") + 1);
    const all = words(wireName);
    const own = kindsOf(all.filter((word) => !ID_WORD.test(word) && word !== "name"));
    if (origin.startsWith("path.")) {
      const before = segments.slice(
        0,
        segments.findIndex((each) => each.includes(`{${wireName}}`)),
      );
      const parent = before.at(-1)?.includes("{") ? [] : kindsAt(before);
      return [{ argument, kinds: [...new Set([...own, ...parent])], collection: before.join("/") }];
    }
    if (!required || !/^(?:ids?|uuid|no|uris?)$/.test(all.at(-1) ?? "")) return [];
    if (own.length > 0) return [{ argument, kinds: own }];
    // A bare `id` belongs to the resource that the path names, before or as its last segment.
    const kinds = [...kindsAt(segments.slice(-1)), ...kindsAt(segments.slice(0, -1))];
    return [{ argument, kinds, collection: segments.slice(0, -1).join("/") }];
  });
}

/** The kinds whose identifiers a read gives, each with how surely, from 1 to 3. */
export function kindsGivenBy(
  { source: { path }, reply, data }: BoundOperation,
  schemas: NamedSchemas,
): Map<string, number> {
  const given = new Map<string, number>();
  const note = (kinds: string[], strength: number): void =>
    kinds.forEach((kind, index) =>
      given.set(kind, Math.max(given.get(kind) ?? 0, strength - index)),
    );
  const segments = path.split("/");
  const last = segments.at(-1) ?? "";
  const lists = reply ? listsIn(reply, "", schemas) : [];
  for (const { kinds, isMain } of lists) note(kinds, isMain && !last.includes("{") ? 2.5 : 1.5);

  if (/^@?(?:me|self)$/.test(last))
    note(segments.length > 2 ? kindsAt(segments.slice(0, -1)) : ["user"], 2);
  const isList = lists.some(({ isMain }) => isMain) || data.paging;
  const mayList = isList || !reply || reply.kind === "any";
  if (!mayList || last.includes("{")) return given;
  note(kindsAt(segments), 3);
  // `/books/latest` lists books too.
  if (isList && !segments.at(-2)?.includes("{")) note(kindsAt(segments.slice(0, -1)), 1.5);
  return given;
}

/** The lists of records in a reply. One inside a record that has an id of its own is not its subject. */
function listsIn(
  given: Schema,
  name: string,
  schemas: NamedSchemas,
  depth = 0,
  isMain = true,
): { kinds: string[]; isMain: boolean }[] {
  const schema = resolve(given, schemas);
  if (schema.kind === "array") {
    const { items } = schema;
    const className =
      items.kind === "ref" ? words(items.name).filter((word) => !SCHEMA_WORD.test(word)) : [];
    const isRecord =
      resolve(items, schemas).kind === "union" || objectView(items, "reply", schemas);
    if (!isRecord) return [];
    return [words(name), className].map((each) => ({ kinds: kindsOf(each), isMain }));
  }
  if (depth === MAX_DEPTH || (!isMain && depth > 1)) return [];
  const properties = objectView(schema, "reply", schemas)?.object.properties ?? [];
  const isRecord = properties.some((each) => each.name === "id") && properties.length > 4;
  return properties.flatMap((each) =>
    // A page inside a field goes by that field's name.
    listsIn(
      each.schema,
      depth > 0 && /^(?:items|data|results|content|list)$/.test(each.name) ? name : each.name,
      schemas,
      depth + 1,
      isMain && !isRecord,
    ),
  );
}
