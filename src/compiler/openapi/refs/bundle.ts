import {
  BaseResolver,
  bundleDocument,
  createConfig,
  detectSpec,
  type Document,
  getTypes,
  ResolveError,
  Source,
} from "@redocly/openapi-core";
import {
  entriesOf,
  isObject,
  type JsonObject,
  ownMember,
  pointerKeys,
  pointerTo,
  setOwn,
  valueAtPointer,
} from "../../../base/json.js";
import { fail } from "../../diagnostics/diagnostic.js";
import { percentDecoded } from "../../input/url.js";
import { FIELDS, type ObjectKind, roleAt } from "../fields.js";
import { checkValues, MAX_SPEC_DEPTH, refuseSpec } from "../limits.js";
import type { SpecDraft } from "../object-index.js";
import { replaceContents } from "../objects.js";
import type { ParsedFile } from "../parse.js";
import type { SourceMap } from "../source.js";
import { isRef } from "../walk.js";
import type { Loader } from "./loader.js";
import { absolute, splitRef } from "./resolver.js";

type Types = ReturnType<typeof getTypes>;
type NodeType = Types[string];

/** The bundler's names for the kinds whose fields may hold a `$ref`. */
const NAMES = new Map<ObjectKind, string>([
  ["document", "Root"],
  ["components", "Components"],
  ["pathItem", "PathItem"],
  ["operation", "Operation"],
  ["parameter", "Parameter"],
  ["header", "Header"],
  ["requestBody", "RequestBody"],
  ["mediaType", "MediaType"],
  ["response", "Response"],
  ["schema", "Schema"],
]);

/**
 * The bundler follows a `$ref` only where the spec's version allows one. Real specs have them
 * in any of `FIELDS`, as under `x-ms-paths` or in a Swagger `oneOf`, so those fields are added.
 */
function bundlerTypes(document: JsonObject): Types {
  const types: Types = {
    ...getTypes(detectSpec(document)),
    Paths: extensibleMap("PathItem"),
    Responses: extensibleMap("Response"),
  };
  for (const [kind, name] of NAMES) {
    const type = types[name];
    if (!type) continue;
    const properties = { ...type.properties };
    for (const [key, field] of FIELDS[kind]) {
      const member = "of" in field ? NAMES.get(field.of) : undefined;
      if (member === undefined || !types[member] || properties[key] !== undefined) continue;
      const container = `${field.holds} of ${member}`;
      if (field.holds === "list") types[container] = { properties: {}, items: member };
      if (field.holds === "map")
        types[container] = { properties: {}, additionalProperties: member };
      properties[key] = field.holds === "one" ? member : container;
    }
    types[name] = { ...type, properties };
  }
  return types;
}

function extensibleMap(member: string): NodeType {
  return {
    properties: {},
    extensionsPrefix: "x-",
    additionalProperties: (_, key) => (key.startsWith("x-") ? undefined : member),
  };
}

type Origins = Map<object, { file?: ParsedFile; pointer: string }>;

/** The bundler throws on a cycle of refs. With this prefix, it leaves them unresolved instead. */
const HIDDEN = "x-loop:";

/** As in `common.yaml/#/Pet`. */
const STRAY_SLASH = /(?<=\.(?:json|ya?ml))\/$/;

/** Brings what other files hold into `document`. A `$ref` that cannot be followed stays, made absolute. */
export async function bundle(
  { document, address, sourceMap }: SpecDraft,
  loader: Loader,
): Promise<void> {
  const origins: Origins = new Map();
  const wanted = new Set<string>();
  const spellings = new Map<unknown, unknown>();
  const files = new Map<string, unknown>();
  const admit = (value: unknown, base: string, file?: ParsedFile): Document => {
    const refs: JsonObject[] = [];
    files.set(base, value);
    eachObject(value, "", (node, pointer) => {
      origins.set(node, { file, pointer });
      if (isRef(node)) refs.push(node);
      for (const [owner, key] of refsIn(node)) {
        const [uri, fragment] = splitRef(String(owner[key]));
        const target = uri === "" ? undefined : absolute(uri.replace(STRAY_SLASH, ""), base);
        if (target === undefined) continue;
        const ref = fragment ? `${target}#${fragment}` : target;
        spellings.set(ref, owner[key]);
        setOwn(owner, key, ref);
        wanted.add(target);
      }
    });
    for (const node of refs.filter((ref) => leadsToItself(ref, value, files)))
      node.$ref = HIDDEN + encodeURIComponent(String(node.$ref));
    return { source: new Source(base, ""), parsed: value };
  };

  const root = admit(document, address);
  loader.checkLimits(wanted.size);
  const documents = new Map([[address, Promise.resolve<Document | undefined>(root)]]);
  const open = async (target: string): Promise<Document | undefined> => {
    const file = await loader.load(target);
    file?.diagnostics.forEach(sourceMap.report);
    return file && admit(file.value, target, file);
  };
  const resolver = new (class extends BaseResolver {
    override async resolveDocument<T>(base: string | null, target: string): Promise<Document<T>> {
      // Redocly also asks for each example's externalValue, which no call needs.
      const allowed =
        wanted.has(target) && (target === address || loader.allows(target, base ?? address));
      if (allowed && !documents.has(target)) documents.set(target, open(target));
      const found = allowed ? await documents.get(target) : undefined;
      if (!found) throw new ResolveError(new Error("not read"));
      return found as Document<T>;
    }
  })();

  await splitComponents(document, (target) =>
    resolver.resolveDocument(address, target).then(
      ({ parsed }) => parsed,
      () => undefined,
    ),
  );

  const config = await createConfig({});
  const types = bundlerTypes(document);
  await bundleDocument({ document: root, config, types, externalRefResolver: resolver }).catch(
    (error: Error) =>
      fail({
        code: "bundle-failed",
        message: `The files of this spec could not be joined: ${error.message}.`,
        fix: "A very long chain of refs is the usual cause. Bundle the spec into one file first.",
        location: { file: loader.nameOf(address) },
        cause: error,
      }),
  );
  loader.checkLimits();
  replaceContents(document, toTree(document, loader.nameOf(address), origins, sourceMap));
  sourceMap.endStage();
  // In data, such as an example, an absolute address would leak a local path or a password.
  eachObject(document, "", (node, pointer) => {
    if (isRef(node) && node.$ref.startsWith(HIDDEN))
      node.$ref = decodeURIComponent(node.$ref.slice(HIDDEN.length));
    for (const [owner, key] of refsIn(node)) {
      const spelling = spellings.get(owner[key]);
      if (spelling !== undefined && roleAt(pointer) === undefined) setOwn(owner, key, spelling);
    }
  });
}

/**
 * When `components` is itself a `$ref`, the sections that the bundler adds hide those of the target.
 * With one `$ref` for each section, it keeps both.
 */
async function splitComponents(
  document: JsonObject,
  read: (address: string) => Promise<unknown>,
): Promise<void> {
  if (!isRef(document.components)) return;
  const { $ref, ...own } = document.components;
  const [address, fragment] = splitRef($ref);
  const sections = entriesOf(valueAtPointer(await read(address), fragment));
  if (sections.length === 0 || sections.some(([name]) => name === "$ref")) return;
  const refs = sections.map(([name]) => [
    name,
    { $ref: `${address}#${pointerTo(fragment, name)}` },
  ]);
  document.components = { ...Object.fromEntries(refs), ...own };
}

function eachObject(
  value: unknown,
  pointer: string,
  visit: (node: object, pointer: string) => void,
): void {
  if (typeof value !== "object" || value === null) return;
  visit(value, pointer);
  for (const [key, child] of Object.entries(value))
    eachObject(child, pointerTo(pointer, key), visit);
}

/** A discriminator's mapping holds refs too, beside plain schema names. */
function refsIn(node: object): [owner: JsonObject, key: string][] {
  if (isRef(node)) return [[node, "$ref"]];
  if (!isObject(node) || !("propertyName" in node) || !isObject(node.mapping)) return [];
  const { mapping } = node;
  const keys = Object.keys(mapping).filter((key) =>
    /\/|\.(json|ya?ml)$/.test(String(mapping[key])),
  );
  return keys.map((key) => [mapping, key]);
}

/** The bundler shares objects between places, even in cycles. This copies them to a tree. */
function toTree(
  document: JsonObject,
  name: string,
  origins: Origins,
  sourceMap: SourceMap,
): JsonObject {
  const open = new Set<object>();
  let values = 0;
  const copy = (value: unknown, pointer: string): unknown => {
    checkValues(++values, name);
    if (typeof value !== "object" || value === null) return value;
    if (open.has(value)) return {};
    if (open.size > MAX_SPEC_DEPTH) refuseSpec("too-deep", { file: name });
    const origin = origins.get(value);
    if (origin) sourceMap.moved(origin.pointer, pointer, origin.file);
    open.add(value);
    const result = Array.isArray(value) ? [] : {};
    for (const [key, child] of Object.entries(value))
      setOwn(result, key, copy(child, pointerTo(pointer, key)));
    open.delete(value);
    return result;
  };
  return copy(document, "") as JsonObject;
}

/** A value, and the whole of the file that holds it. */
interface Found {
  value: unknown;
  file: unknown;
}

/**
 * Whether following the `$ref` in `start` leads through other refs back to `start`. `files` holds
 * the files read so far, by absolute address, so a cycle across files is found when the last of
 * them is read.
 */
function leadsToItself(
  start: JsonObject,
  home: unknown,
  files: ReadonlyMap<string, unknown>,
): boolean {
  const open = new Set<unknown>();
  let isLoop = false;

  const follow = (from: Found): Found | undefined => {
    const chain: unknown[] = [];
    let at: Found | undefined = from;
    while (at && isRef(at.value)) {
      isLoop ||= at.value === start && open.has(start);
      if (open.has(at.value)) return undefined;
      open.add(at.value);
      chain.push(at.value);
      at = lookUp(at.value.$ref, at.file);
    }
    for (const node of chain) open.delete(node);
    return at;
  };

  const lookUp = (ref: string, own: unknown): Found | undefined => {
    const [address, fragment] = splitRef(ref);
    const file = address === "" ? own : files.get(address);
    let at: Found | undefined = { value: file, file };
    for (const key of pointerKeys(percentDecoded(fragment)).filter(Boolean)) {
      // A pointer may pass through a ref on its way.
      if (ownMember(at.value, key) === undefined) at = follow(at);
      if (!at) return undefined;
      at = { value: ownMember(at.value, key), file: at.file };
    }
    return at;
  };

  follow({ value: start, file: home });
  return isLoop;
}
