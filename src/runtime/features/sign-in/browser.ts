import type { SignInHost } from "./host.js";
import type { Links } from "./links.js";
import { randomId, type Vault } from "./vault.js";

const SESSION_MS = 12 * 3600_000;

/** Who a browser has proved to be. It ends early if `link` does. */
interface BrowserSession {
  user: string;
  link: string | undefined;
  expiresAt: number;
}

/** The two cookies: a random key that binds a visit to its browser, and a sealed session. */
export class Browsers {
  readonly #vault: Vault;
  readonly #links: Links;
  readonly #prefix: string;
  readonly #attributes: string;

  constructor({ resource, catalog }: SignInHost, vault: Vault, links: Links) {
    const isSecure = resource.startsWith("https:");
    this.#vault = vault;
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
    const session: BrowserSession = { user, link, expiresAt: Date.now() + SESSION_MS };
    return this.#cookie("user", await this.#vault.seal("session", session, key));
  }

  async userOf(request: Request): Promise<string | undefined> {
    const [key, text] = [this.keyOf(request), this.#read(request, "user")];
    const session = key && (await this.#vault.open<BrowserSession>("session", text, key));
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
