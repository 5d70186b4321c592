import { posix, win32 } from "node:path";
import mime from "mime";
import { essenceOf } from "../../../wire/media-type.js";
import { mediaKind } from "../../api/media-type.js";
import type { Property } from "../../api/schema/schema.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ResourceEntry } from "../../manifest/manifest.js";
import { kebabCase } from "../../../base/case.js";
import { planCapability } from "./capability.js";
import type { EntryScope } from "../context.js";
import { describeEntry } from "./describe.js";
import type { CapabilityPlan, ResourcePlan } from "../server.js";
import { textArgument } from "./text-arguments.js";
import { uriFault, uriVariables } from "../../../base/uri-template.js";

export function planResource(scope: EntryScope, entry: ResourceEntry): ResourcePlan | undefined {
  const sources = (["operation", "file", "text"] as const).filter(
    (key) => entry[key] !== undefined,
  );
  if (sources.length > 1) {
    scope.error({
      at: sources.slice(1, 2),
      code: "misplaced-key",
      message: `a resource has one source, and this has ${sources.join(" and ")}.`,
      fix: "Keep one of them.",
    });
  }
  const file = entry.file === undefined ? undefined : checkFile(scope, entry.file);
  const capability = planCapability(
    scope,
    entry,
    entry.file !== undefined || entry.text !== undefined,
  );
  if (!capability) return undefined;

  const uri = entry.uri ?? deriveUri(scope, capability.input.properties);
  const variables = variablesOf(scope, uri, capability);
  const declared = capability.input.properties;
  return {
    ...capability,
    input: {
      ...capability.input,
      properties: [...declared, ...variables.filter((each) => !declared.includes(each))],
    },
    ...describeEntry(scope.name, entry, capability.operation?.source),
    uri,
    mimeType: entry.mimeType ?? mimeTypeOf(entry, capability),
    text: entry.text,
    file,
    arguments: variables.map((variable) => textArgument(variable, scope.planning.schemas)),
  };
}

/** A path inside the project in its plain form, or undefined for one that leaves it. */
export function projectPath(path: string): string | undefined {
  const plain = posix.normalize(path.replaceAll("\\", "/"));
  return win32.isAbsolute(plain) || /^([a-z]:|\.\.(\/|$))/i.test(plain) ? undefined : plain;
}

function checkFile(scope: EntryScope, file: string): string | undefined {
  const path = projectPath(file);
  if (path === undefined) {
    scope.error({
      at: ["file"],
      code: "file-outside-project",
      message: `"${file}" is outside the project, so it could not ship with the server.`,
      fix: "Copy it into the project, and give its path from mcp.yaml.",
    });
  } else if (!scope.planning.hasFile(path)) {
    scope.error({
      at: ["file"],
      code: "missing-file",
      message: `the file "${file}" does not exist.`,
      fix: "Create it, or correct the path, which starts at the folder of mcp.yaml.",
    });
  }
  return path;
}

function deriveUri({ name, planning }: EntryScope, properties: Property[]): string {
  const scheme =
    kebabCase(planning.serverName).replace(/^[^a-z]+|^(https?|file|ftp|wss?)$/, "") || "resource";
  const segments = properties.filter(({ required }) => required).map((each) => `/{${each.name}}`);
  const query = properties.filter(({ required }) => !required).map((each) => each.name);
  return `${scheme}://${name}${segments.join("")}${query.length > 0 ? `{?${query.join(",")}}` : ""}`;
}

/** The argument behind each variable of the URI. A handler's variables are strings unless `input` says more. */
function variablesOf(
  scope: EntryScope,
  uri: string,
  { input, operation, handler }: CapabilityPlan,
): Property[] {
  const at = ["uri"];
  const fault = uriFault(uri);
  if (fault) {
    scope.error({
      at,
      code: "invalid-uri",
      message: `"${uri}" is not a resource URI: ${fault}.`,
      fix: "Write it like policy://{policyNo}/document.",
    });
    return [];
  }
  const variables = uriVariables(uri);
  for (const { name, required } of input.properties) {
    if (!required || variables.some((variable) => variable.name === name)) continue;
    scope.error({
      at,
      code: "uri-missing-parameter",
      message: `the URI is missing the required parameter "${name}".`,
      fix: `Add {${name}} to it${operation ? ", or give the parameter a fixed value under `args`" : ""}.`,
    });
  }
  return variables.flatMap(({ name, inQuery }): Property[] => {
    const declared = input.properties.find((property) => property.name === name);
    if (declared) return [declared];
    if (handler && !operation)
      return [
        { name, required: !inQuery, schema: { kind: "string", pointer: scope.pointer("uri") } },
      ];
    scope.error({
      at,
      code: "unknown-argument",
      message: `nothing takes the URI's variable "{${name}}".`,
      fix:
        suggest(
          name,
          input.properties.map((property) => property.name),
        ) ?? "Remove it from the URI.",
    });
    return [];
  });
}

function mimeTypeOf(
  { file, text }: ResourceEntry,
  { operation, handler }: CapabilityPlan,
): string | undefined {
  // The media type registry takes `.ts` for video, and lacks most other source files.
  if (file !== undefined)
    return /\.(m?tsx?|py|go|rs|kt|properties)$/i.test(file)
      ? "text/plain"
      : (mime.getType(file) ?? undefined);
  if (text !== undefined) return "text/plain";
  if (!operation || handler) return undefined;
  const declared = operation.source.reply.mediaTypes.map(essenceOf);
  if (declared.some((type) => mediaKind(type) === "json")) return "application/json";
  return declared.length === 1 && !declared[0]?.includes("*") ? declared[0] : undefined;
}
