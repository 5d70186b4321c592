import { pointerTo } from "../../../base/json.js";
import { cached } from "../../../base/lazy.js";
import { isTokenHeader } from "../../../compiler/dialects/token-header.js";
import type {
  OpenApiDocument,
  ParameterObject,
  SpecSchema,
} from "../../../compiler/openapi/document.js";
import { removeParameters } from "../../../compiler/openapi/objects.js";
import { fieldNames } from "../../../compiler/openapi/schemas.js";
import { classOf } from "../schemas.js";
import { signedInUserIn } from "../signed-in-user.js";
import { type Repair, springOperations } from "./repair.js";

const KEY = /^(x-?)?(api[-_]?key|(api|app|client)[-_]?secret)$/i;
const TENANT = /^(x-?)?(visit-)?tenant([-_]?(id|code))?$/i;

/** A model must neither see a token nor choose a tenant. Their sample values are removed too. */
export const credentials: Repair = {
  summary: "took credential and tenant headers out of the arguments, for api.auth and api.headers",
  document(document) {
    const taken = new Map<string, string>();
    const take = (name: string): string => cached(taken, name.toLowerCase(), () => name);
    const earlier = document["x-credential-headers"];
    if (Array.isArray(earlier)) earlier.map(String).forEach(take);

    const changed: string[] = [];
    for (const entry of springOperations(document)) {
      const found = entry.parameters.filter(belongsInConfiguration);
      for (const { name } of found) take(name);
      if (removeParameters(document, entry, found)) changed.push(entry.pointer);
    }
    if (changed.length > 0) {
      document["x-credential-headers"] = [...taken.values()];
      dropSharedDefaults(document);
    }
    return changed;
  },
};

function belongsInConfiguration({ name, in: place }: ParameterObject): boolean {
  return place === "header" && (isTokenHeader(name) || KEY.test(name) || TENANT.test(name));
}

function dropSharedDefaults({ components }: OpenApiDocument): void {
  for (const parameter of Object.values(components?.parameters ?? {})) {
    if ("$ref" in parameter || !belongsInConfiguration(parameter)) continue;
    parameter.schema = { type: "string" };
    delete parameter.example;
  }
}

/** Swagger 2 has no bearer scheme, so services declare an API key, and many still do in OpenAPI 3. */
export const bearer: Repair = {
  summary: "read an API key named Authorization as a bearer token",
  document({ components }) {
    const changed: string[] = [];
    for (const [name, scheme] of Object.entries(components?.securitySchemes ?? {})) {
      if ("$ref" in scheme || scheme.type !== "apiKey" || scheme.in !== "header") continue;
      if (scheme.name?.toLowerCase() !== "authorization") continue;
      Object.assign(scheme, { type: "http", scheme: "bearer" });
      delete scheme.name;
      delete scheme.in;
      changed.push(pointerTo("/components/securitySchemes", name));
    }
    return changed;
  },
};

/** The getters of something that Spring injects, which springfox lists as query parameters. */
interface InjectedClass {
  /** Any two of these identify the class. */
  distinctive: string[];
  /** The class has these too, but they are too common to identify it. */
  generic: string[];
}

const INJECTED_CLASSES: InjectedClass[] = [
  {
    distinctive: ["authenticated", "authorities", "credentials", "principal"],
    generic: ["name", "details"],
  },
  {
    distinctive: ["accountNonExpired", "accountNonLocked", "credentialsNonExpired"],
    generic: ["authorities", "enabled", "password", "username"],
  },
  {
    distinctive: ["lastAccessedTime", "maxInactiveInterval", "servletContext", "sessionContext"],
    generic: ["attributeNames", "creationTime", "id", "new", "valueNames"],
  },
];

export const principal: Repair = {
  summary: "dropped the fields of the caller and the session, which Spring injects",
  document: (document) =>
    signedInUserIn(document).flatMap(({ entry, fields }) =>
      removeParameters(document, entry, fields) ? entry.pointer : [],
    ),
  operation(entry) {
    const { document, query, body } = entry;
    const injected = [
      ...query.filter(({ schema }) => isInjected(document, schema)),
      ...INJECTED_CLASSES.flatMap((type) => gettersOf(type, query)),
    ];
    const isBodyInjected = isInjected(document, body);
    if (isBodyInjected) delete entry.operation.requestBody;
    return removeParameters(document, entry, injected) || isBodyInjected;
  },
};

function gettersOf(
  { distinctive, generic }: InjectedClass,
  query: ParameterObject[],
): ParameterObject[] {
  const rootOf = ({ name }: ParameterObject): string => name.replace(/[.[].*/, "");
  const found = query.filter((parameter) => distinctive.includes(rootOf(parameter)));
  if (new Set(found.map(rootOf)).size < 2) return [];
  // A getter is never required or described, so such a `name` or `id` is the handler's own.
  const isDeclared = ({ name, required, description = name }: ParameterObject): boolean =>
    required === true || description !== name;
  const common = query.filter((parameter) => generic.includes(rootOf(parameter)));
  const real = found.filter(isDeclared);
  return real.length === found.length ? [] : [...found, ...common.filter((p) => !isDeclared(p))];
}

/** A business class may be called `Principal` too, so the fields must agree with the name. */
function isInjected(document: OpenApiDocument, schema: SpecSchema | undefined): boolean {
  if (!/^(Principal|Authentication|UserDetails|HttpSession)$/.test(classOf(schema))) return false;
  const fields = fieldNames(document, schema);
  return INJECTED_CLASSES.some(({ distinctive, generic }) =>
    fields.every((field) => distinctive.includes(field) || generic.includes(field)),
  );
}
