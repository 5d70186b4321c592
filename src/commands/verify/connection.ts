import { nestedAt } from "../../base/dotted-path.js";
import { pointerKeys } from "../../base/json.js";
import { apiNamed } from "../../compiler/api/api.js";
import { apiPath } from "../../compiler/manifest/manifest.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import type { SecurityScheme } from "../../contract/api-settings.js";
import { apiVariable } from "../../conventions/variables.js";
import { apiIn } from "../../wire/apis.js";
import { isCredentialHeader } from "../../wire/reply-headers.js";
import {
  type ToolAnswer,
  describeRefusal,
  failedToLogIn,
  missingHeader,
  refusesCaller,
} from "./answer.js";
import { overlayTarget } from "./fix.js";
import { addressOf, apiOfTool, type PlannedProject } from "./project.js";
import type { Mend } from "./result.js";
import type { Proved, Run } from "./run.js";
import type { Sweep } from "./sweep.js";
import { absentValue, type Specimen, withArgument } from "./values.js";

const MOST_OPENERS = 3;
/** An API that has worked is given up after this many calls in a row that never got through. */
const MOST_MISSES = 4;
const USUAL_BASE_PATHS = ["/api", "/api/v1", "/v1", "/prod-api"];
const MOST_BASE_PATHS = 5;

/** By the API's name, a fault of its connection that no fix can mend. */
export type GivenUp = Map<string | undefined, Proved>;

/** Finds out whether each API can be used at all, and why not. */
export class Connections {
  readonly #run: Run;
  readonly #lost = new Set<string | undefined>();
  readonly #givenUp: GivenUp;
  /** How far calls have shown that an API takes the credential. A public route shows little. */
  readonly #trust = new Map<string | undefined, number>();
  readonly #misses = new Map<string | undefined, number>();
  readonly #refused: Specimen[] = [];

  /** `givenUp` outlasts a pass, so that no later one repeats a refused login. */
  constructor(run: Run, givenUp: GivenUp) {
    this.#run = run;
    this.#givenUp = givenUp;
  }

  get isAnyLost(): boolean {
    return this.#lost.size > 0;
  }

  isUsable(tool: ToolPlan): boolean {
    return !this.#lost.has(apiOfTool(tool));
  }

  /** Tries the plainest of one API's reads, until one works. */
  async open(api: string | undefined, reads: ToolPlan[], sweep: Sweep): Promise<void> {
    const { project, values } = this.#run;
    const earlier = this.#givenUp.get(api);
    if (earlier) return this.#lose(api, earlier);
    if (!addressOf(project, api)) {
      const fix = `Set ${apiVariable("API_BASE_URL", api)} to its URL, with any base path.`;
      return this.#lose(api, { code: "connection", message: "The API has no address.", fix });
    }
    const openers = reads.flatMap((tool) => {
      const [attempt] = tool.handler ? [] : values.attempts(tool);
      const doubt = attempt?.trust === "guess" ? 8 : Number(attempt?.trust !== undefined) * 4;
      const isList = tool.operation?.data.paging || tool.listing.reply?.includes("[");
      const rank = doubt + Number(!this.#isSecured(tool)) * 2 + Number(!isList);
      return attempt ? [{ tool, attempt, rank }] : [];
    });
    // Routes under different first segments are less likely to share a fault of their own.
    const roots: unknown[] = [];
    for (const opener of openers) {
      const root = opener.tool.operation?.source.path.split("/")[1];
      opener.rank += roots.includes(root) ? 0.5 : 0;
      roots.push(root);
    }
    const failed: Specimen[] = [];
    for (const { tool, attempt } of openers
      .sort((a, b) => a.rank - b.rank)
      .slice(0, MOST_OPENERS)) {
      const specimen = await sweep.call(tool, attempt);
      if (specimen.answer.ok) {
        // Specs overstate security, so after a refusal this route may just be public.
        const refused = failed.filter(({ answer }) => refusesCaller(answer));
        if (refused.length === 0) return this.#count(specimen);
        if (refused.length > 1) break;
        return void this.#refused.push(...refused);
      }
      failed.push(specimen);
      if (refusesCaller(specimen.answer) && sendsPassword(project, tool)) break;
      if (isOutOfReach(specimen.answer)) break;
    }
    // With no real value for any read, a record that is absent still shows the address and the login.
    const blind = openers.length === 0 ? reads.find(({ handler }) => !handler) : undefined;
    if (blind) {
      const required = values.leaves(blind).filter((leaf) => leaf.required);
      const args = required.reduce(
        (all, leaf) => withArgument(all, leaf.path, absentValue(leaf, project.server.schemas)),
        {},
      );
      const answer = await this.#run.call(blind, args);
      if (!answer.ok && answer.error?.status !== 404)
        failed.push({ tool: blind, args, trust: "guess", answer });
    }
    const finding = await this.#diagnose(api, failed);
    if (finding) this.#lose(api, finding);
  }

  /** Sees each call of the sweep, since the first to work may have been public. */
  async watch(specimen: Specimen): Promise<void> {
    const { tool, answer } = specimen;
    const api = apiOfTool(tool);
    // "Invalid token" may be about a guessed argument.
    const isRefused =
      specimen.trust === "guess" ? answer.error?.code === "UNAUTHENTICATED" : refusesCaller(answer);
    const misses = isRefused || isDown(answer) ? (this.#misses.get(api) ?? 0) + 1 : 0;
    this.#misses.set(api, misses);
    if (answer.ok) return this.#count(specimen);

    if (failedToLogIn(answer) || (isRefused && (!this.#isTrusted(api) || misses === MOST_MISSES)))
      return this.#lose(api, await diagnoseCredentials(this.#run, specimen));
    if (misses === MOST_MISSES) {
      const message = `The API stopped answering: ${MOST_MISSES} calls in a row failed.`;
      return this.#lose(api, {
        code: "connection",
        message,
        fix: "Check the service, and run again.",
      });
    }
    if (isRefused || (answer.error?.status === 400 && missingHeader(answer)))
      this.#refused.push(specimen);
  }

  /** Reports the routes that refused the caller, in an API that otherwise works. */
  async reportRefusals(): Promise<void> {
    for (const specimen of this.#refused) {
      const { tool } = specimen;
      if (!this.isUsable(tool)) continue;
      const finding = await diagnoseCredentials(
        this.#run,
        specimen,
        this.#isTrusted(apiOfTool(tool)),
      );
      this.#run.report({ ...finding, tool: tool.name });
    }
  }

  #isTrusted(api: string | undefined): boolean {
    return (this.#trust.get(api) ?? 0) >= MOST_OPENERS;
  }

  #count({ tool }: Specimen): void {
    const api = apiOfTool(tool);
    this.#trust.set(api, (this.#trust.get(api) ?? 0) + (this.#isSecured(tool) ? MOST_OPENERS : 1));
  }

  #isSecured(tool: ToolPlan): boolean {
    const settings = apiIn(this.#run.project.server, apiOfTool(tool));
    const alternatives = tool.operation?.source.security ?? settings?.security ?? [];
    return alternatives.length > 0 && alternatives.every((names) => names.length > 0);
  }

  #lose(api: string | undefined, finding: Proved): void {
    this.#lost.add(api);
    if (!finding.mends) this.#givenUp.set(api, finding);
    this.#run.report({ ...finding, message: api ? `${api}: ${finding.message}` : finding.message });
  }

  /** Undefined when the failures may be those of the tools that were tried. */
  async #diagnose(api: string | undefined, failed: Specimen[]): Promise<Proved | undefined> {
    const [first] = failed;
    if (!first) return undefined;
    const variable = apiVariable("API_BASE_URL", api);
    const address = addressOf(this.#run.project, api)!;
    const all = (test: (answer: ToolAnswer) => unknown): boolean =>
      failed.every(({ answer }) => test(answer));
    const connection = (message: string, fix: string): Proved => ({
      code: "connection",
      message,
      fix,
    });

    const lost = failed.find(({ answer }) => isOutOfReach(answer))?.answer.error;
    if (lost) {
      const cause = /\(([A-Z_]+)\)/.exec(lost.error)?.[1] ?? lost.code;
      const fix = lost.hint?.replace("API_BASE_URL", variable) ?? `Check ${variable}.`;
      return connection(`Nothing answers at ${address.origin} (${cause}).`, fix);
    }
    if (all(({ elsewhere }) => elsewhere))
      return connection(
        `${describeRefusal(first.answer)}.`,
        `If it has moved there, set ${variable}.`,
      );
    if (all(isDown))
      return connection(
        `${describeRefusal(first.answer)} for each call.`,
        "Check that the service is up.",
      );

    if (all(isNoRoute)) {
      const { path, works } = await this.#findBasePath(api, first);
      const isPage = all(({ error }) => error?.status === 200);
      const seen = isPage
        ? "A web page answers in place of the API"
        : "The API's routes are not found";
      if (path === undefined && !isPage && first.trust) return undefined;
      if (path === undefined)
        return connection(
          `${seen} at ${address.href}.`,
          `Check the port and the base path in ${variable}.`,
        );
      const baseUrl = address.origin + path;
      const isInManifest = this.#run.project.env[variable] === undefined;
      const fix = `Set ${isInManifest ? `${apiPath(api).join(".")}.baseUrl` : variable} to ${baseUrl}.`;
      return {
        ...connection(
          `${seen} at ${address.href}, and the base path ${path || "/"} ${works ? "has them" : "wants a credential for them"}.`,
          fix,
        ),
        mends:
          isInManifest && works
            ? [{ path: [...apiPath(api), "baseUrl"], value: baseUrl }]
            : undefined,
        unblocks: true,
      };
    }
    const refused = failed.find(({ answer }) => refusesCaller(answer) || missingHeader(answer));
    const isForbidden = failed.length > 1 && all(({ error }) => error?.status === 403);
    return refused || isForbidden ? diagnoseCredentials(this.#run, refused ?? first) : undefined;
  }

  /** Tries the spec's own base path and a few usual ones, on the same host. */
  async #findBasePath(
    api: string | undefined,
    { tool, args }: Specimen,
  ): Promise<{ path?: string; works?: true }> {
    const { project } = this.#run;
    const { origin, pathname } = addressOf(project, api)!;
    const described = apiNamed(project.api, api);
    const current = pathname.replace(/\/$/, "");
    const paths = [
      described?.basePath ?? URL.parse(described?.baseUrl ?? "")?.pathname ?? "",
      current.slice(0, Math.max(current.lastIndexOf("/"), 0)),
      "",
      ...USUAL_BASE_PATHS,
    ].map((path) => path.replace(/\/$/, ""));
    const others = [...new Set(paths)].filter((path) => path !== current);
    let refusing: string | undefined;
    for (const path of others.slice(0, MOST_BASE_PATHS)) {
      const env = { [apiVariable("API_BASE_URL", api)]: origin + path };
      const answer = await this.#run.call(tool, args, { trial: { env } });
      if (answer.ok) return { path, works: true };
      // A refusal suggests that the route is there.
      if (refusesCaller(answer) && !isNoRoute(answer)) refusing ??= path;
      if (refusing !== undefined && sendsPassword(project, tool)) break;
    }
    return { path: refusing };
  }
}

const isDown = ({ error }: ToolAnswer): boolean => /TIMEOUT|UNAVAILABLE/.test(error?.code ?? "");

function isOutOfReach({ error }: ToolAnswer): boolean {
  return error?.code === "UPSTREAM_UNAVAILABLE" && error.status === undefined;
}

/** A front end answers any path with its page, and some services put their 404 in an envelope. */
function isNoRoute({ error }: ToolAnswer): boolean {
  if (error?.status === 404 || error?.status === 405 || String(error?.details?.code) === "404")
    return true;
  return /^The API answered with a web page|No static resource|No (?:handler|endpoint)/.test(
    error?.error ?? "",
  );
}

interface Placement {
  header: string;
  prefix: string;
}

/** A token that the user has set, and where it goes now. */
interface Token {
  variable: string;
  /** Absent when it is not sent. */
  placement?: Placement;
  /** The spec's scheme that it belongs to. */
  scheme?: string;
}

const MOST_PLACEMENTS = 5;
/** A refused password may lock its account, so it is never sent again. */
function sendsPassword(project: PlannedProject, tool: ToolPlan): boolean {
  const api = apiOfTool(tool);
  const { auth, schemes = {} } = apiIn(project.server, api) ?? {};
  const set = Object.values(schemes).filter(({ variable }) => project.env[variable]);
  if (project.hasLoginHook) return true;
  if (auth) return auth.type !== "bearer" && auth.type !== "header";
  const isInHeaders = /basic /i.test(project.env[apiVariable("API_HEADERS", api)] ?? "");
  return isInHeaders || set.some(({ type }) => type === "basic");
}

/**
 * Says why an API refuses the caller. A token is tried in a few other places, on the same route.
 * `isTaken` says that other routes take the credential.
 */
async function diagnoseCredentials(run: Run, specimen: Specimen, isTaken = false): Promise<Proved> {
  const { project } = run;
  const { tool, args, answer } = specimen;
  const api = apiOfTool(tool);
  const section = apiPath(api).join(".");
  const token = tokenFor(project, tool);
  const isPassword = sendsPassword(project, tool);
  const named = missingHeader(answer);
  const finding = (message: string, fix: string): Proved => ({ code: "credentials", message, fix });

  const wantsOther = named && !refusesCaller(answer) && !isCredentialHeader(named.toLowerCase());
  if (token && !isPassword && !wantsOther && !(isTaken && token.placement)) {
    const { variable } = token;
    const from = token.placement?.header.toLowerCase();
    for (const placement of placementsFor(project, api, token, answer)) {
      const { header, prefix } = placement;
      const trial = { credential: { variable, from, to: header.toLowerCase(), prefix } };
      const tried = await run.call(tool, args, { trial });
      // To be told that a record is absent is to have been let in.
      const isLetIn = answer.error?.status === 401 && tried.error?.status === 404;
      if (!tried.ok && !isLetIn) continue;
      const form = `"${header}: ${prefix}<credential>"`;
      const now = from ? "is refused as it is sent now" : "is not sent";
      return {
        ...finding(`${variable} ${now}, and works as ${form}.`, `Send it as ${form}.`),
        mends: mendsFor(project, tool, token, placement),
        unblocks: true,
      };
    }
  }

  const { auth, schemes = {} } = apiIn(project.server, api) ?? {};
  const variables =
    auth || Object.keys(schemes).length === 0
      ? [apiVariable("API_AUTH", api)]
      : Object.values(schemes).map(({ variable }) => variable);
  const given = [...variables, apiVariable("API_HEADERS", api)].filter((name) => project.env[name]);
  const isPage = /login page|web page/.test(answer.error?.error ?? "");
  const refusal = failedToLogIn(answer) ? "Logging in failed" : describeRefusal(answer);
  const said = isPage ? "The API answers with a login page" : refusal;
  const isOwnHeader =
    named?.toLowerCase() === (token?.placement?.header.toLowerCase() ?? "authorization");
  if (named && !isOwnHeader && (given.length > 0 || !isCredentialHeader(named.toLowerCase()))) {
    const fix = `Give it a value in ${apiVariable("API_HEADERS", api)}, or under ${section}.headers in mcp.yaml.`;
    return finding(`${said}, and the header ${named} is missing.`, fix);
  }
  if (isTaken && given.length > 0) {
    const fix = "Give the route the credential that it needs, or leave its tool out with skip.";
    return finding(`${said} on this route, although others take the credential.`, fix);
  }
  if (given.length === 0) {
    const where =
      auth || Object.keys(schemes).length > 0
        ? ""
        : `, and say how to sign in under ${section}.auth in mcp.yaml`;
    return finding(
      `${said}, and no credential is set.`,
      `Set ${variables.join(" or ")} in .env${where}.`,
    );
  }
  const fix = `Check that ${given.join(" and ")} is right and has not expired${isPage ? `, and ${section}.auth in mcp.yaml` : ""}.`;
  const refused = isPassword
    ? "The login was refused, and was not tried again"
    : "The credential was refused";
  return finding(`${said}. ${refused}.`, fix);
}

/** The token that this tool sends in a header, or else one that is set and that it leaves out. */
function tokenFor(project: PlannedProject, tool: ToolPlan): Token | undefined {
  const api = apiOfTool(tool);
  const { auth, schemes = {}, security = [] } = apiIn(project.server, api) ?? {};
  const variable = apiVariable("API_AUTH", api);
  const own: Token | undefined = project.env[variable] ? { variable } : undefined;
  if (auth?.type === "header")
    return own && { variable, placement: { header: auth.name, prefix: auth.prefix ?? "" } };
  if (auth?.type === "bearer") {
    const { header = "Authorization", prefix = auth.header ? "" : "Bearer " } = auth;
    return own && { variable, placement: { header, prefix } };
  }
  const asked = (tool.operation?.data.security ?? security).flat();
  const set = Object.keys(schemes).filter((name) => project.env[schemes[name]!.variable]);
  const name = set.find((each) => asked.includes(each)) ?? set[0];
  const scheme = name === undefined ? undefined : schemes[name];
  if (!scheme || name === undefined) return auth ? undefined : own;
  const placement = placementOf(scheme);
  const token = { variable: scheme.variable, scheme: name };
  return placement && (asked.includes(name) ? { ...token, placement } : token);
}

function placementOf(scheme: SecurityScheme): Placement | undefined {
  if (scheme.type === "bearer") return { header: "Authorization", prefix: "Bearer " };
  const isHeader = scheme.type === "apiKey" && scheme.in === "header";
  return isHeader ? { header: scheme.name, prefix: scheme.prefix ?? "" } : undefined;
}

/** Where else a token may belong: where the refusal says, where the spec says, and the usual places. */
function placementsFor(
  project: PlannedProject,
  api: string | undefined,
  token: Token,
  answer: ToolAnswer,
): Placement[] {
  const { schemes = {}, credentialHeaders = [] } = apiNamed(project.api, api) ?? {};
  const own = schemes[token.scheme ?? ""];
  const header = token.placement?.header ?? "Authorization";
  const challenge = /^(?!basic|digest|negotiate|ntlm)[a-z-]{2,20}(?= |$)/i.exec(
    answer.challenge ?? "",
  )?.[0];
  const described = /["'`](\w{3,12})(?: [^"'`]*)?["'`]/.exec(own?.description ?? "")?.[1];
  const named = [missingHeader(answer) ?? "", ...credentialHeaders].filter((name) =>
    isCredentialHeader(name.toLowerCase()),
  );
  const all: (Placement | undefined)[] = [
    own && placementOf(own),
    ...[challenge, described].map((word) =>
      word ? { header: "Authorization", prefix: `${word} ` } : undefined,
    ),
    ...named.map((name) => ({ header: name, prefix: "" })),
    ...Object.values(schemes).map(placementOf),
    ...["Bearer ", "Token ", ""].map((prefix) => ({ header, prefix })),
    { header: "Authorization", prefix: "Bearer " },
    { header: "token", prefix: "" },
    { header: "X-API-Key", prefix: "" },
  ];
  const keyOf = (each?: Placement): string => `${each?.header.toLowerCase()} ${each?.prefix}`;
  const others = all.filter((each) => each !== undefined && keyOf(each) !== keyOf(token.placement));
  return [...new Map(others.map((each) => [keyOf(each), each!])).values()].slice(
    0,
    MOST_PLACEMENTS,
  );
}

/** A scheme is corrected in the spec, so that its variable keeps its name. */
function mendsFor(
  project: PlannedProject,
  tool: ToolPlan,
  { scheme, placement }: Token,
  { header, prefix }: Placement,
): Mend[] {
  const api = apiOfTool(tool);
  const { auth, schemes = {} } = apiIn(project.server, api) ?? {};
  if (scheme === undefined) {
    const isUsual = !auth && header === "Authorization" && prefix === "Bearer ";
    const placed =
      auth?.type === "bearer"
        ? { type: "bearer", header, prefix }
        : { type: "header", name: header, prefix };
    return [{ path: [...apiPath(api), "auth"], value: isUsual ? { type: "bearer" } : placed }];
  }
  const actions = [];
  const current = placementOf(schemes[scheme]!);
  if (current?.header !== header || current.prefix !== prefix) {
    const keys = ["components", "securitySchemes", scheme];
    const update = { type: "apiKey", in: "header", name: header, "x-prefix": prefix };
    // A scheme may have been found among the parameters.
    const isDeclared = project.sources.get(api)?.document.components?.securitySchemes?.[scheme];
    actions.push(
      isDeclared
        ? { target: overlayTarget(keys), update }
        : { target: "$", update: nestedAt(keys, update) },
    );
  }
  if (!placement) {
    // Where the spec asks for it nowhere, one route stands for all.
    const isAsked = project.api?.operations.some((each) => each.api === api && each.security);
    const target = isAsked ? overlayTarget(pointerKeys(tool.operation?.source.pointer ?? "")) : "$";
    actions.push({ target, update: { security: [{ [scheme]: [] }] } });
  }
  return actions.map((action) => ({ api, action }));
}
