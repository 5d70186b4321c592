import { parsePath } from "../../base/dotted-path.js";
import type { ApiSettings, OAuthFlow, Whoami } from "../../contract/api-settings.js";
import { type Api, type ApiOperation, apiNamed } from "../api/api.js";
import type { NamedSchemas, Schema } from "../api/schema/schema.js";
import { propertiesFor, resolve } from "../api/schema/inspect.js";
import { asRoute, hasId } from "../api/selector.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { ApiSection } from "../manifest/api-section.js";
import { apiPath } from "../manifest/manifest.js";
import type { Planning } from "./context.js";

/** The ends of paths that give the caller, the surest first. */
const OWN_RECORD = [
  /\/(?:who-?am-?i|me|myself|self|current[-_/]?user|(?:user|account)s?[/._]?current|user[-_/]?info)$/i,
  /\/(?:user|account|profile|get[-_]?(?:user|login[-_]?user)?[-_]?info|get[-_]permission[-_]info)$/i,
];
/** Fields that tell one user from another, the best first. A display name does not. */
const OWNER_FIELDS = [
  /^(?:login|user_?name|login_?name|preferred_username)$/i,
  /^(?:sub|user_?id|uid|account_?id)$/i,
  /^(?:id|uuid)$/i,
  /^e-?mail$/i,
];
/** Fields that hold the user's own record. Any other object, such as a department, may be shared. */
const WRAPPERS = /^(?:data|result|user|user_?info|sys_?user|me|profile)$/i;
const OWN_CREDENTIAL = new Set<string | undefined>([
  undefined,
  "bearer",
  "basic",
  "header",
  "login",
]);

type Problem = Omit<Diagnostic, "location">;

/** What sign-in needs to know of an API. Call it once every capability is planned. */
export function planSignIn(
  planning: Planning,
  name: string | undefined,
  section: ApiSection,
): Pick<ApiSettings, "whoami" | "oauth"> {
  const [api, settings] = [apiNamed(planning.api, name), planning.settings.get(name)];
  if (!api || !settings || !section.perUser) return {};
  const key = apiPath(name).join(".");
  const report = (at: string, problem: Problem): undefined =>
    void planning.diagnostics.push({
      ...problem,
      location: planning.locate([...apiPath(name), at]),
    });

  const rival = section.sharedLogin ? "sharedLogin" : `auth of type ${settings.auth?.type}`;
  if (section.sharedLogin || !OWN_CREDENTIAL.has(settings.auth?.type)) {
    report("perUser", {
      severity: "error",
      code: "per-user-conflict",
      message: `${key}.perUser has each user link an account, which cannot go with ${rival}.`,
      fix: "Remove one of them. With perUser, auth may be bearer, basic, header or login.",
    });
  }

  const operations = api.operations.filter((each) => each.api === name);
  const idOf = (operation: ApiOperation): string | undefined =>
    ownerField(operation, settings, planning.schemas);
  const stated = section.whoami;
  const operation = stated ? named(operations, stated.operation, name) : detected(operations, idOf);
  const id = stated?.id ?? (operation && idOf(operation));
  const fix = `Set ${key}.whoami to a read that needs no argument and names the caller, such as { operation: GET /user, id: login }.`;
  if (stated && (!operation || !isCallable(operation) || id === undefined)) {
    const fault = !operation
      ? "the spec does not have it"
      : isCallable(operation)
        ? "it is not known which field of its reply names the caller"
        : "it needs arguments, or is neither a GET nor a POST";
    const message = `${key}.whoami cannot use "${stated.operation}": ${fault}.`;
    report("whoami", { severity: "error", code: "unusable-whoami", message, fix });
  } else if (!operation && !(settings.auth?.type === "login" && settings.auth.token)) {
    const message = `No operation of ${key} is known to name the caller, so the server will not start over HTTP.`;
    report("perUser", { severity: "warning", code: "no-whoami", message, fix });
  }

  const used = operations.filter(
    (each) => each === operation || planning.mentioned.has(each.route),
  );
  return {
    whoami: operation && id !== undefined ? whoamiOf(operation, id) : undefined,
    oauth: section.oauth ?? (settings.auth ? undefined : flowOf(api, used)),
  };
}

function named(
  operations: ApiOperation[],
  reference: string,
  api: string | undefined,
): ApiOperation | undefined {
  const routes = [asRoute(reference), asRoute(`${api} ${reference}`)];
  return operations.find((each) => routes.includes(each.route) || hasId(each, reference));
}

/** A path such as `/teams/me` or `/order/user` may give something that users share. */
function detected(
  operations: ApiOperation[],
  idOf: (operation: ApiOperation) => unknown,
): ApiOperation | undefined {
  const reads = operations
    .filter((each) => each.method === "GET" && isCallable(each) && !each.deprecated)
    .filter(({ parameters }) => !parameters.some(({ name }) => /id$|name$/i.test(name)))
    .toSorted((a, b) => a.path.length - b.path.length);
  const isAboutUsers = (before: string): boolean =>
    /(?:^|\/(?:api|rest|v?[\d.]+|users?|accounts?|auth|oauth2?|sys|system|session))$/i.test(before);
  return OWN_RECORD.flatMap((end) =>
    reads.filter(({ path }) => end.test(path) && isAboutUsers(path.replace(end, ""))),
  ).find(idOf);
}

function isCallable({ method, parameters, body, unsupported }: ApiOperation): boolean {
  const needsArgument = body?.required || parameters.some((each) => each.required && !each.fixed);
  return /^(?:GET|POST)$/.test(method) && !needsArgument && !unsupported;
}

/** A dotted path, which starts inside a stated envelope as every path in a reply does. */
function ownerField(
  { reply }: ApiOperation,
  { envelope }: ApiSettings,
  schemas: NamedSchemas,
): string | undefined {
  function fieldsOf(schema: Schema | undefined, path: string[]): string[][] {
    const object = schema && resolve(schema, schemas);
    if (object?.kind !== "object" || path.length > 2) return [];
    return propertiesFor("reply", object, schemas).flatMap(({ name, schema: inner }) => {
      if (["object", "array"].includes(resolve(inner, schemas).kind))
        return WRAPPERS.test(name) || name === wrapper[0] ? fieldsOf(inner, [...path, name]) : [];
      return [[...path, name]];
    });
  }
  const wrapper = envelope && !envelope.detected && envelope.data ? parsePath(envelope.data) : [];
  const all = fieldsOf(reply.schema, []);
  const inner = all.filter((path) => wrapper.every((each, index) => path[index] === each));
  // A spec may describe a reply with its envelope or without.
  const fields = inner.length > 0 ? inner.map((path) => path.slice(wrapper.length)) : all;
  const found = OWNER_FIELDS.flatMap((name) =>
    fields.filter((path) => name.test(path.at(-1) ?? "")),
  );
  // Beside a `user`, an `id` is that of something else, such as the request or the tenant.
  const isOfUser = (path: string[]): boolean => path.slice(0, -1).some((key) => /user/i.test(key));
  return (found.find(isOfUser) ?? found[0])?.join(".");
}

function whoamiOf(
  { method, path, baseUrl, security, parameters }: ApiOperation,
  id: string,
): Whoami {
  const fixed = parameters.flatMap(({ name, in: place, fixed: given }) =>
    given ? { name, in: place, value: given.value } : [],
  );
  return { method, path, id, baseUrl, security, parameters: fixed.length > 0 ? fixed : undefined };
}

/** The spec's flow, asking only for the scopes of the operations that the server uses. */
function flowOf({ oauth }: Api, used: ApiOperation[]): OAuthFlow | undefined {
  if (!oauth) return undefined;
  const { scopesAt, ...flow } = oauth;
  const scopes = used.flatMap(({ pointer }) => scopesAt[pointer] ?? scopesAt[""] ?? []);
  return { ...flow, scopes: [...new Set(scopes)].sort() };
}
