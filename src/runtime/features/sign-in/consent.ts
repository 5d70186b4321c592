import {
  AuthorizationError,
  authorizationErrorRedirect,
  type AuthRequest,
  CimdFetchError,
  type ConsentDescription,
} from "@cloudflare/workers-oauth-provider";
import { ToolError } from "../../../base/errors.js";
import { randomId } from "../../base/cryptography.js";
import type { SealedRecords } from "../../base/sealed-records.js";
import { pageResponse, readPageForm } from "../../base/page.js";
import type { Account, Accounts, Typed } from "./accounts.js";
import type { SignInHost } from "./host.js";
import { retryHeaders, spendSignInLimit, type Provider, signInUrl } from "./provider.js";
import { type Link, type Links, slotOf } from "./links.js";
import { accountFields, consentText, inputName, SIGN_IN_PROBLEMS, SIGN_IN_TITLE } from "./pages.js";

const VISIT_MS = 15 * 60_000;

/** One way through the pages. Until the user allows it, it is kept only in the form. */
interface Visit {
  id: string;
  expiresAt: number;
  /** A host's request for access, or the need to know who opened a link. */
  purpose: { grant: AuthRequest; client: ConsentDescription } | { user: string; returnTo: string };
  accounts: Link["accounts"];
  /** For PKCE at an API. */
  verifier?: string;
}

/** A request, and the key of the browser that made it. */
interface Step {
  request: Request;
  key: string;
  address?: string | undefined;
}

type Problem = keyof typeof SIGN_IN_PROBLEMS;

const STATUS: Record<Problem, number> = {
  request: 400,
  document: 400,
  expired: 400,
  refused: 400,
  unlisted: 403,
  otherUser: 403,
  limited: 429,
  failed: 502,
};

/** Stops a visit for a reason that the page can give. */
class Stop extends Error {
  readonly problem: Problem;
  readonly api: string | undefined;

  constructor(problem: Problem, api?: Accounts) {
    super(problem);
    this.problem = problem;
    this.api = api?.linked.name;
  }
}

/** The page on which a user agrees and links their accounts, and the trips to the APIs' own pages. */
export class Consent {
  readonly #host: SignInHost;
  readonly #provider: Provider;
  readonly #records: SealedRecords;
  readonly #links: Links;
  readonly #apis: Accounts[];
  readonly #browsers: Browsers;

  constructor(
    host: SignInHost,
    provider: Provider,
    records: SealedRecords,
    links: Links,
    apis: Accounts[],
  ) {
    this.#host = host;
    this.#provider = provider;
    this.#records = records;
    this.#links = links;
    this.#apis = apis;
    this.#browsers = new Browsers(host, records, links);
  }

  /** The authorization endpoint. */
  authorize(request: Request, address: string | undefined): Promise<Response> {
    const work = request.method === "POST" ? this.#decide(request, address) : this.#ask(request);
    return work.catch((error: unknown) => this.#notice(request, address, error));
  }

  /** Where an API sends the browser back to. */
  callback(request: Request, api: Accounts, address: string | undefined): Promise<Response> {
    return this.#resume(request, api).catch((error) => this.#notice(request, address, error));
  }

  async requireUser(request: Request, path: string, user: string): Promise<Response | undefined> {
    const known = await this.#browsers.userOf(request);
    if (known === user) return undefined;
    const purpose = { user, returnTo: signInUrl(this.#host, path) };
    return this.#begin(request, purpose, known === undefined ? undefined : new Stop("otherUser"));
  }

  async #ask(request: Request): Promise<Response> {
    const { helpers } = this.#provider;
    const url = signInUrl(this.#host, `/oauth/authorize${new URL(request.url).search}`);
    const grant = await helpers.parseAuthRequest(new Request(url));
    // The library lets a client that has a secret do without.
    if (!grant.codeChallenge)
      return redirect(authorizationErrorRedirect(grant, "invalid_request", "PKCE is required."));
    return this.#begin(request, { grant, client: await helpers.describeConsent(grant) });
  }

  async #begin(request: Request, purpose: Visit["purpose"], stop?: Stop): Promise<Response> {
    const { key, cookie } = this.#browsers.bind(request);
    const visit = { id: randomId(), expiresAt: Date.now() + VISIT_MS, purpose, accounts: {} };
    const response = await this.#form({ request, key }, visit, stop);
    response.headers.append(...cookie);
    return response;
  }

  async #form(
    step: Step,
    visit: Visit,
    error?: unknown,
    typed?: URLSearchParams,
  ): Promise<Response> {
    const { purpose } = visit;
    const { title, body } = consentText("client" in purpose ? purpose.client : undefined);
    const problem = error === undefined ? undefined : this.#explain(error, step.address);
    const apis = this.#apisOf(visit);
    const where = error instanceof Stop && apis.length > 1 && error.api ? `${error.api}: ` : "";
    const text = problem && SIGN_IN_PROBLEMS[problem];
    return pageResponse(step.request, {
      serverName: this.#host.catalog.name,
      title,
      body: text ? [...body, { alert: { en: where + text.en, zh: where + text.zh } }] : body,
      status: problem && STATUS[problem],
      headers: retryHeaders(error),
      form: {
        action: signInUrl(this.#host, "/oauth/authorize"),
        hidden: { visit: await this.#records.seal("visit", visit, step.key) },
        fields: apis.flatMap(({ linked }) => accountFields(linked, typed)),
        ...("user" in purpose && { allow: SIGN_IN_TITLE, deny: { en: "Cancel", zh: "取消" } }),
      },
    });
  }

  async #decide(request: Request, address: string | undefined): Promise<Response> {
    const key = this.#browsers.keyOf(request);
    const form = await readPageForm(request, new URL(this.#host.resource).origin);
    const visit = key && (await this.#records.open<Visit>("visit", form?.get("visit"), key));
    if (!key || !form || !visit || visit.expiresAt <= Date.now()) throw new Stop("expired");
    const used = `decided:${visit.id}`;
    if (await this.#records.has(used)) throw new Stop("expired");

    const step = { request, key, address };
    const isAllowed = form.get("decision") === "allow";
    const linked = { ...visit, accounts: {} };
    try {
      await spendSignInLimit(this.#host.store, "visitsByAddress", address);
      for (const api of isAllowed ? this.#apisOf(visit) : [])
        if (api.linked.method.kind !== "oauth")
          this.#add(linked, api, await this.#linkTyped(api, form, address));
    } catch (error) {
      return this.#form(step, visit, error, form);
    }
    if (!(await this.#records.add(used, {}, VISIT_MS))) throw new Stop("expired");
    return isAllowed ? this.#advance(step, linked) : this.#decline(request, visit);
  }

  /** An attempt is counted before it is made, so that many at once cannot pass the limit. */
  async #linkTyped(
    api: Accounts,
    form: URLSearchParams,
    address: string | undefined,
  ): Promise<Account | undefined> {
    const { store } = this.#host;
    const typed: Typed = (input, index) => form.get(inputName(api.linked, input, index)) ?? "";
    // Many databases take names that differ in case, width or accents for the same.
    const name = typed("username")
      .normalize("NFKD")
      .replace(/[\p{M}\p{C}\s]/gu, "")
      .toLowerCase();
    const refunds = [await spendSignInLimit(store, "failuresByAddress", address)];
    if (name)
      refunds.push(await spendSignInLimit(store, "failuresByName", `${slotOf(api)}:${name}`));
    let isFailure = false;
    try {
      await api.checkWhoami();
      isFailure = true;
      const account = await api.byForm(typed);
      isFailure = !account;
      return account;
    } catch (error) {
      // An outage says nothing of the password.
      if (error instanceof ToolError && error.retryable) isFailure = false;
      throw error;
    } finally {
      if (!isFailure) await Promise.all(refunds.map((refund) => refund()));
    }
  }

  #add(visit: Visit, api: Accounts, account: Account | undefined): void {
    if (!account) throw new Stop("refused", api);
    if (api === this.#apis[0]) {
      if ("user" in visit.purpose && visit.purpose.user !== account.id) throw new Stop("otherUser");
      if (!this.#host.allows(account.id)) {
        this.#host.log.warn({ caller: account.id }, "MCP_USERS does not list this user");
        throw new Stop("unlisted");
      }
    }
    visit.accounts[slotOf(api)] = account;
  }

  /** Sends the browser to the next API that has its own OAuth, or else back to where it came from. */
  async #advance({ key }: Step, visit: Visit): Promise<Response> {
    const next = this.#apisOf(visit).find((api) => !visit.accounts[slotOf(api)]);
    if (next) {
      const [state, verifier] = [randomId(), randomId()];
      const oauth = await next.oauth();
      await this.#records.put(tripOf(next, state), { ...visit, verifier }, VISIT_MS, key);
      return redirect(await oauth.authorizationUrl(this.#callbackOf(next), state, verifier));
    }
    const { purpose, accounts } = visit;
    if ("user" in purpose)
      return redirect(purpose.returnTo, await this.#browsers.sessionCookie(key, purpose.user));

    const user = (accounts[slotOf(this.#apis[0] as Accounts)] as Account).id;
    const link = await this.#links.create({ user, accounts });
    const { redirectTo } = await this.#provider.helpers.completeAuthorization({
      request: purpose.grant,
      userId: link.id,
      props: { key: link.key },
      scope: purpose.grant.scope,
      metadata: {},
      revokeExistingGrants: false,
    });
    const { clientId: client, redirectHost } = purpose.client;
    this.#host.log.info({ caller: user, client, redirectHost }, "Signed in");
    return redirect(redirectTo, await this.#browsers.sessionCookie(key, user, link.id));
  }

  async #resume(request: Request, api: Accounts): Promise<Response> {
    const query = new URL(request.url).searchParams;
    const [key, trip] = [this.#browsers.keyOf(request), tripOf(api, query.get("state") ?? "")];
    const visit = key && (await this.#records.get<Visit>(trip, key));
    if (!key || !visit) throw new Stop("expired");
    await this.#records.delete(trip);
    const code = query.get("code");
    if (!code) {
      const error = query.get("error")?.slice(0, 64);
      this.#host.log.warn({ api: api.linked.name, error }, "The API's sign-in gave no code");
      return this.#decline(request, visit);
    }
    await api.checkWhoami();
    const oauth = await api.oauth();
    const tokens = await oauth.redeem(code, this.#callbackOf(api), visit.verifier ?? "");
    this.#add(visit, api, await api.byTokens(tokens));
    return this.#advance({ request, key }, visit);
  }

  #decline(request: Request, { purpose }: Visit): Response {
    if ("grant" in purpose)
      return redirect(authorizationErrorRedirect(purpose.grant, "access_denied"));
    const title = { en: "Nothing was done", zh: "未执行任何操作" };
    return pageResponse(request, { serverName: this.#host.catalog.name, title });
  }

  /** The first API alone tells who a visitor is. */
  #apisOf({ purpose }: Visit): Accounts[] {
    return "user" in purpose ? this.#apis.slice(0, 1) : this.#apis;
  }

  #callbackOf(api: Accounts): string {
    return signInUrl(this.#host, callbackPath(api.linked.name));
  }

  #notice(request: Request, address: string | undefined, error: unknown): Response {
    if (error instanceof AuthorizationError && error.redirectTo) return redirect(error.redirectTo);
    const problem = this.#explain(error, address);
    return pageResponse(request, {
      serverName: this.#host.catalog.name,
      title: SIGN_IN_TITLE,
      body: [{ alert: SIGN_IN_PROBLEMS[problem] }],
      status: STATUS[problem],
    });
  }

  /** The reason goes to the log alone, since anyone can open these pages. */
  #explain(error: unknown, address: string | undefined): Problem {
    const problem = problemOf(error);
    const reason = error instanceof CimdFetchError ? error.detail : (error as Error).message;
    const level = problem === "failed" ? "error" : "warn";
    this.#host.log[level]({ address, error: String(reason).slice(0, 512) }, "Sign-in refused");
    return problem;
  }
}

function problemOf(error: unknown): Problem {
  if (error instanceof Stop) return error.problem;
  if (error instanceof AuthorizationError) return "request";
  if (error instanceof CimdFetchError) return "document";
  return error instanceof ToolError && error.code === "RATE_LIMITED" ? "limited" : "failed";
}

/** Each API has its own, so that one cannot be handed another's code. */
export function callbackPath(apiName: string | undefined): string {
  return `/oauth/callback${apiName === undefined ? "" : `/${apiName}`}`;
}

const tripOf = (api: Accounts, state: string): string => `trip:${slotOf(api)}:${state}`;

function redirect(location: string, ...headers: [string, string][]): Response {
  return new Response(null, {
    status: 303,
    headers: [["location", location], ["cache-control", "no-store"], ...headers],
  });
}

const BROWSER_SESSION_MS = 12 * 3600_000;

/** Who a browser has proved to be. It ends early if `link` does. */
interface BrowserSession {
  user: string;
  link: string | undefined;
  expiresAt: number;
}

/** The two cookies: a random key that binds a visit to its browser, and a sealed session. */
class Browsers {
  readonly #records: SealedRecords;
  readonly #links: Links;
  readonly #prefix: string;
  readonly #attributes: string;

  constructor({ resource, catalog }: SignInHost, records: SealedRecords, links: Links) {
    const isSecure = resource.startsWith("https:");
    this.#records = records;
    this.#links = links;
    // `__Host-` keeps a neighbouring site from planting one. Not every browser takes it on loopback.
    this.#prefix = `${isSecure ? "__Host-" : ""}mcp-${catalog.name.replace(/\W/g, "_")}-`;
    this.#attributes = `Path=/; HttpOnly; SameSite=Lax${isSecure ? "; Secure" : ""}`;
  }

  keyOf(request: Request): string | undefined {
    const key = this.#read(request, "browser");
    return key && /^[\da-f]{48}$/.test(key) ? key : undefined;
  }

  /** The browser keeps the key that it has, so that two tabs can sign in at once. */
  bind(request: Request): { key: string; cookie: [string, string] } {
    const key = this.keyOf(request) ?? randomId();
    return { key, cookie: this.#cookie("browser", key) };
  }

  async sessionCookie(key: string, user: string, link?: string): Promise<[string, string]> {
    const session: BrowserSession = { user, link, expiresAt: Date.now() + BROWSER_SESSION_MS };
    return this.#cookie("user", await this.#records.seal("session", session, key));
  }

  async userOf(request: Request): Promise<string | undefined> {
    const [key, text] = [this.keyOf(request), this.#read(request, "user")];
    const session = key && (await this.#records.open<BrowserSession>("session", text, key));
    if (!session || session.expiresAt <= Date.now()) return undefined;
    return !session.link || (await this.#links.exists(session.link)) ? session.user : undefined;
  }

  #cookie(name: string, value: string): [string, string] {
    return ["set-cookie", `${this.#prefix}${name}=${value}; ${this.#attributes}`];
  }

  #read(request: Request, name: string): string | undefined {
    const start = `${this.#prefix}${name}=`;
    const cookies = request.headers.get("cookie")?.split(/;\s*/);
    return cookies?.find((each) => each.startsWith(start))?.slice(start.length);
  }
}
