import type { Operation } from "../../../contract/operation.js";
import { StepUpError } from "../../base/caller.js";
import { randomId } from "../../base/cryptography.js";
import type { SealedRecords } from "../../base/sealed-records.js";
import type { Logger } from "../../base/logger.js";
import type { Credentials } from "../../upstream/auth/credentials.js";
import { Session } from "../../upstream/auth/session.js";
import type { ResponseHead } from "../../upstream/net/transport.js";
import { type Account, type Accounts, secretsOf } from "./accounts.js";

/** A sign-in ends when its host has not used it for this long. */
export const IDLE_SECONDS = 30 * 24 * 3600;
/** A little longer than an authorization code lasts. */
const UNREDEEMED_MS = 11 * 60_000;

/** What one user linked for one host. A change of its shape needs a new `FORMAT_VERSION`. */
export interface Link {
  user: string;
  /** By the API's name, which is empty for the unnamed one. */
  accounts: Record<string, Account>;
}

/** `key` is kept only inside the host's tokens. */
export interface LinkKey {
  id: string;
  key: string;
}

/** What the calls of one request use. */
export interface OpenLink {
  user: string;
  secrets: string[];
  authenticate: (operation: Operation) => Promise<Credentials>;
}

export const slotOf = ({ linked }: Accounts): string => linked.name ?? "";
const recordOf = (id: string): string => `link:${id}`;

/** The linked accounts. A token is good only while its link exists, so removing one signs its host out. */
export class Links {
  readonly #records: SealedRecords;
  readonly #apis: Accounts[];
  readonly #log: Logger;

  constructor(records: SealedRecords, apis: Accounts[], log: Logger) {
    this.#records = records;
    this.#apis = apis;
    this.#log = log;
  }

  async create(link: Link): Promise<LinkKey> {
    const [id, key] = [randomId(), randomId()];
    await this.#records.put(recordOf(id), link, UNREDEEMED_MS, key);
    return { id, key };
  }

  /** A link that lacks an API's account, as after a change of the manifest, counts as none. */
  async read({ id, key }: LinkKey): Promise<Link | undefined> {
    const link = await this.#records.get<Link>(recordOf(id), key);
    const fits = (api: Accounts): boolean =>
      link?.accounts[slotOf(api)]?.kind === api.linked.method.kind;
    return this.#apis.every(fits) ? link : undefined;
  }

  /** Call it `exclusively`. */
  save({ id, key }: LinkKey, link: Link): Promise<void> {
    return this.#records.put(recordOf(id), link, IDLE_SECONDS * 1000, key);
  }

  exists(id: string): Promise<boolean> {
    return this.#records.has(recordOf(id));
  }

  remove(id: string): Promise<void> {
    return this.#records.delete(recordOf(id));
  }

  exclusively<Value>(id: string, work: () => Promise<Value>): Promise<Value> {
    return this.#records.exclusively(recordOf(id), work);
  }

  async open(key: LinkKey): Promise<OpenLink | undefined> {
    const link = await this.read(key);
    if (!link) return undefined;
    const secrets = Object.values(link.accounts).flatMap(secretsOf);
    const replacing = new Map<Accounts, Promise<void>>();

    // The calls of a request share one replacement, and each waits for it before it sends.
    const replace = (api: Accounts, old: Account, work: Change): void => {
      if (replacing.has(api) || link.accounts[slotOf(api)] !== old) return;
      const done = this.#change(key, api, old, work).then((account) => {
        link.accounts[slotOf(api)] = account;
        if (account !== old) secrets.push(...secretsOf(account));
      });
      replacing.set(api, done);
      void done.catch(() => {}).then(() => replacing.delete(api));
    };

    const authenticate = async (operation: Operation): Promise<Credentials> => {
      const api = this.#apis.find(({ linked }) => linked.name === operation.api) as Accounts;
      const current = (): Account => link.accounts[slotOf(api)] as Account;
      if ((current().renewAt ?? Infinity) <= Date.now())
        replace(api, current(), (old) => api.renew(old));
      await replacing.get(api);
      const account = current();
      return {
        ...(await api.present(account, operation)),
        discard: () => replace(api, account, (old) => afterRefusal(api, old)),
        isReplaced: async () => {
          await replacing.get(api);
          return current() !== account;
        },
        observe(head) {
          const changed = withCookies(account, head);
          if (changed) replace(api, account, async () => changed);
          // Spring Security, by default, answers a session that has ended with a 403.
          else if (head.status === 403 && api.linked.api.whoami)
            replace(api, account, (old) => afterRefusal(api, old));
        },
      };
    };
    return { user: link.user, secrets, authenticate };
  }

  /** A refresh token may work only once, so replicas take turns, and use what another has just stored. */
  #change(key: LinkKey, api: Accounts, old: Account, work: Change): Promise<Account> {
    return this.exclusively(key.id, async () => {
      const link = await this.read(key);
      const stored = link?.accounts[slotOf(api)];
      if (!link || !stored) throw signedOut();
      if (JSON.stringify(stored) !== JSON.stringify(old)) return stored;
      const account = await work(old);
      if (account === old) return old;
      if (account) {
        await this.save(key, { ...link, accounts: { ...link.accounts, [slotOf(api)]: account } });
        return account;
      }
      await this.remove(key.id);
      const fields = { caller: link.user, api: api.linked.name };
      this.#log.warn(fields, "Signed out, since the API refuses the linked account");
      throw signedOut();
    });
  }
}

/** Gives the account to use from now on, or nothing if the API has refused it for good. */
type Change = (old: Account) => Promise<Account | undefined>;

/** One operation's 401 may be about that operation, so `whoami` has the last word. */
async function afterRefusal(api: Accounts, old: Account): Promise<Account | undefined> {
  if (await api.isAccepted(old)) return old;
  const renewed = await api.renew(old);
  if (renewed?.kind !== "oauth") return renewed;
  // An issuer may go on renewing the token of an account that the API has closed.
  return (await api.isAccepted(renewed).catch(() => true)) ? renewed : undefined;
}

/** The account with the cookies that a response has replaced, if there are any. */
function withCookies(account: Account, head: ResponseHead): Account | undefined {
  if (account.kind !== "login" || account.session.cookies.length === 0) return undefined;
  // A refusal may set the cookie of a new, anonymous session.
  if (head.status >= 300) return undefined;
  const session = Session.from(account.session);
  session.keepCookies(head);
  const changed = { ...account, session: session.toData() };
  return JSON.stringify(changed) === JSON.stringify(account) ? undefined : changed;
}

function signedOut(): StepUpError {
  const message = "The API no longer accepts the user's linked account.";
  const hint = "The user must sign in again.";
  return new StepUpError("UNAUTHENTICATED", message, { claims: undefined }, { hint });
}
