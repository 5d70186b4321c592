import { apiNamed } from "../../compiler/api/api.js";
import { apiPath } from "../../compiler/manifest/manifest.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import { apiVariable } from "../../conventions/variables.js";
import { apiIn } from "../../wire/apis.js";
import { type Answer, describeRefusal, failedToLogIn } from "./answer.js";
import { absentValue, withArgument } from "./arguments.js";
import { diagnoseCredentials, missingHeader, refusesCaller, sendsPassword } from "./credentials.js";
import { addressOf, apiOfTool } from "./project.js";
import type { Proved, Run } from "./run.js";
import type { Sweep } from "./sweep.js";
import type { Specimen } from "./values.js";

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
    const isDown = /TIMEOUT|UNAVAILABLE/.test(answer.error?.code ?? "");
    const misses = isRefused || isDown ? (this.#misses.get(api) ?? 0) + 1 : 0;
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
    const all = (test: (answer: Answer) => unknown): boolean =>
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
    if (all(({ error }) => /TIMEOUT|UNAVAILABLE/.test(error?.code ?? "")))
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

function isOutOfReach({ error }: Answer): boolean {
  return error?.code === "UPSTREAM_UNAVAILABLE" && error.status === undefined;
}

/** A front end answers any path with its page, and some services put their 404 in an envelope. */
function isNoRoute({ error }: Answer): boolean {
  if (error?.status === 404 || error?.status === 405 || String(error?.details?.code) === "404")
    return true;
  return /^The API answered with a web page|No static resource|No (?:handler|endpoint)/.test(
    error?.error ?? "",
  );
}
