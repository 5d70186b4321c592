import { snakeCase } from "../../base/case.js";
import { valueAt } from "../../base/fields.js";
import { isObject, type JsonObject, pointerTo } from "../../base/json.js";
import { clip, oneLine } from "../../base/line.js";
import { sortedBy } from "../../base/order.js";
import { plainText } from "../../base/plain-text.js";
import type { SchemePlacement as Placement, SecurityScheme } from "../../contract/api-settings.js";
import { apiVariable } from "../../conventions/variables.js";
import type { Report } from "../diagnostics/diagnostic.js";
import type { Api, ApiOperation, ApiParameter } from "./api.js";
import { children, type Lowering, type SpecNode, textOf, textsOf } from "./node.js";
import { canCarry } from "./parameters.js";
import { describedPrefix } from "./token-prefix.js";

const CREDENTIAL_HEADER =
  /^(authorization|token|(x-)?(api[-_]?key|(api|auth|access|private)[-_]?token))$/i;
const CREDENTIAL_QUERY = /^(api[-_]?key|access[-_]?token)$/i;
const LONGEST_DESCRIPTION = 400;
const MOST_ALTERNATIVES = 32;

/** The document's security schemes, and those found posing as parameters. */
export class SecuritySchemes {
  readonly #schemes = new Map<string, SecurityScheme>();
  /** The names that a requirement may use without a warning. */
  readonly #accounted = new Set<string>();
  readonly #report: Report;

  readonly #apiName: string | undefined;
  /** The first authorization code flow. */
  oauth: Api["oauth"];

  constructor(lowering: Lowering, apiName?: string, server?: string) {
    this.#apiName = apiName;
    this.#report = lowering.report;
    const components = { value: lowering.document.components ?? {}, pointer: "/components" };
    const declared = children(lowering.document, components, "securitySchemes");
    for (const [name, { value, pointer }] of sortedBy(declared, ([key]) => key)) {
      const placement = placementOf(value, server);
      this.#accounted.add(name);
      this.oauth ??= codeFlowOf(name, value);
      if (placement) this.#add(name, placement, textOf(value.description));
      else if (value.type === "mutualTLS") {
        lowering.report({
          severity: "info",
          code: "mutual-tls",
          message: `The security scheme "${name}" asks for a client certificate.`,
          fix: `Name its file in ${apiVariable("API_CLIENT_CERT", apiName)}.`,
          location: { pointer },
        });
      } else {
        lowering.report({
          severity: "warning",
          code: "unsupported-security",
          message: `The security scheme "${name}" cannot be sent, so calls go without it.`,
          fix: "Say how to authenticate under api.auth in mcp.yaml, or in a beforeRequest hook.",
          location: { pointer },
        });
      }
    }
  }

  get all(): Record<string, SecurityScheme> {
    return Object.fromEntries(sortedBy(this.#schemes, ([name]) => name));
  }

  /** The `security` of the document or an operation, as alternatives of scheme names. */
  requirements({ value: { security }, pointer }: SpecNode): string[][] | undefined {
    if (!Array.isArray(security)) return undefined;
    const [scheme = ""] = this.oauth?.schemes ?? [];
    const scopes = security.find((each) => isObject(each) && scheme in each) as
      | JsonObject
      | undefined;
    if (this.oauth) this.oauth.scopesAt[pointer] = textsOf(scopes?.[scheme]);
    const alternatives = security.filter(isObject).map((each) => Object.keys(each));
    for (const name of alternatives.flat()) {
      if (this.#accounted.has(name)) continue;
      this.#accounted.add(name);
      this.#report({
        severity: "warning",
        code: "undeclared-security",
        message: `The security scheme "${name}" is asked for but never declared, so calls go without it.`,
        fix: "Declare it in the spec, or say how to authenticate under api.auth in mcp.yaml.",
        location: { pointer: pointerTo(pointer, "security") },
      });
    }
    return alternatives.flatMap((names) => this.#sendable(names));
  }

  /** The scopes that a `security` asks of a client that signs in by itself. */
  clientScopes(security: unknown): string[] | undefined {
    const asked = (Array.isArray(security) ? security : [])
      .filter(isObject)
      .flatMap(Object.entries);
    const [, scopes] = asked.find(([name]) => "tokenUrl" in (this.#schemes.get(name) ?? {})) ?? [];
    return textsOf(scopes).length > 0 ? textsOf(scopes) : undefined;
  }

  /**
   * The scheme whose credential this parameter carries, if it carries one. `own` is the operation's
   * own `security`: a scheme that it omits only happens to share the parameter's name.
   */
  schemeOf(
    parameter: ApiParameter,
    own: string[][] | undefined,
    operation: ApiOperation,
  ): string | undefined {
    const { name, in: place } = parameter;
    if (place === "path" || place === "querystring") return undefined;
    const pattern = place === "header" ? CREDENTIAL_HEADER : CREDENTIAL_QUERY;
    const namesCredential = pattern.test(name);
    const wanted = slotOf({ type: "apiKey", in: place, name });
    const namesakes = [...this.#schemes.keys()].filter((key) => this.#slot(key) === wanted);
    const [namesake] = namesakes;
    if (namesake !== undefined) {
      if (namesCredential || !own || own.flat().some((key) => namesakes.includes(key)))
        return namesake;
      this.#report({
        severity: "warning",
        code: "parameter-named-as-scheme",
        message: `${operation.route}: the ${place} parameter "${name}" is an ordinary argument, because this operation's security does not list the scheme "${namesake}", which has the same name.`,
        fix: `If it is the credential, add "${namesake}" to the operation's security.`,
        location: { pointer: operation.pointer },
      });
      return undefined;
    }

    if (place === "cookie" || !namesCredential) return undefined;
    const key = this.#schemes.has(name) ? `${name} ${place}` : name;
    this.#add(key, { type: "apiKey", in: place, name });
    return key;
  }

  /**
   * Adds a scheme to each alternative that does not already fill the same header or parameter.
   * Where several schemes fill it, as with `Authorization`, any of them will do.
   */
  including(security: string[][] | undefined, name: string): string[][] {
    const fitting = [...this.#schemes.keys()].filter(
      (other) => this.#slot(other) === this.#slot(name),
    );
    return (security?.length ? security : [[]]).flatMap((names) =>
      names.some((other) => fitting.includes(other))
        ? [names]
        : fitting.map((other) => [...names, other]),
    );
  }

  /** Two schemes that fill one header cannot go together, so a requirement of both means either. */
  #sendable(names: string[]): string[][] {
    const known = names.filter((name) => this.#schemes.has(name));
    const slots = [...new Set(known.map((name) => this.#slot(name)))];
    return slots.reduce<string[][]>(
      (earlier, slot) => {
        const rivals = known.filter((name) => this.#slot(name) === slot);
        const all = earlier.flatMap((each) => rivals.map((name) => [...each, name]));
        return all.slice(0, MOST_ALTERNATIVES);
      },
      [[]],
    );
  }

  #slot(name: string): string | undefined {
    const scheme = this.#schemes.get(name);
    return scheme && slotOf(scheme);
  }

  #add(name: string, placement: Placement, described = ""): void {
    const isAscii = /^[ -~]*$/.test(name) && /[a-z\d]/i.test(name);
    const stem = snakeCase(isAscii ? name.replace(/OAuth/g, "Oauth") : placement.type);
    const taken = new Set([...this.#schemes.values()].map(({ variable }) => variable));
    const base = apiVariable(`API_AUTH_${stem.toUpperCase()}`, this.#apiName);
    let variable = base;
    for (let count = 2; taken.has(variable); count++) variable = `${base}_${count}`;
    // It often links to the page where a key is issued.
    const description = clip(
      oneLine(plainText(described, { keepsLinks: true })),
      LONGEST_DESCRIPTION,
    );
    this.#schemes.set(name, { ...placement, variable, ...(description && { description }) });
  }
}

function codeFlowOf(name: string, { flows }: JsonObject): Api["oauth"] {
  const flow = isObject(flows) && isObject(flows.authorizationCode) ? flows.authorizationCode : {};
  const [authorizationUrl, tokenUrl] = [flow.authorizationUrl, flow.tokenUrl].map(textOf);
  if (!authorizationUrl || !tokenUrl) return undefined;
  return { authorizationUrl, tokenUrl, schemes: [name], scopesAt: {} };
}

function slotOf(placement: Placement): string {
  if (placement.type !== "apiKey") return "header.authorization";
  return `${placement.in}.${placement.in === "header" ? placement.name.toLowerCase() : placement.name}`;
}

/** A token service on the API's own host moves with API_BASE_URL, so that a test system's secret stays there. */
function relativeTo(server: string | undefined, url: string): string {
  if (!server || !URL.canParse(server)) return url;
  if (url.startsWith(`${server}/`)) return `.${url.slice(server.length)}`;
  const { origin } = new URL(server);
  return url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
}

function keyIn(place: "header" | "query" | "cookie", name: string, scheme: JsonObject): Placement {
  const { "x-prefix": stated, description } = scheme;
  const described = place === "header" ? describedPrefix(textOf(description) ?? "", name) : "";
  const prefix = typeof stated === "string" ? stated : described;
  return { type: "apiKey", in: place, name, ...(prefix && { prefix }) };
}

function placementOf(scheme: JsonObject, server: string | undefined): Placement | undefined {
  const type = textOf(scheme.type)?.toLowerCase();
  if (type === "oauth2" || type === "openidconnect") {
    const tokenUrl = textOf(valueAt(scheme, "flows.clientCredentials.tokenUrl"));
    return { type: "bearer", ...(tokenUrl && { tokenUrl: relativeTo(server, tokenUrl) }) };
  }
  if (type === "apikey") {
    const name = textOf(scheme.name);
    const place = (["query", "cookie"] as const).find((each) => each === scheme.in) ?? "header";
    return name && canCarry(place, name) ? keyIn(place, name, scheme) : undefined;
  }
  if (type !== "http") return undefined;
  const method = textOf(scheme.scheme)?.toLowerCase() ?? "bearer";
  if (method === "bearer" || method === "basic") return { type: method };
  // These need a challenge. Any other scheme is a fixed Authorization value.
  if (/^(digest|negotiate|ntlm)$/.test(method)) return undefined;
  const named = method === "token" ? { "x-prefix": "Token " } : {};
  return keyIn("header", "Authorization", { ...named, ...scheme });
}
