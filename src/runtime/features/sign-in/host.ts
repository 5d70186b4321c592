import type { Catalog } from "../../../contract/catalog.js";
import type { SignInSettings } from "../../base/http-settings.js";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import type { Store } from "../../base/store.js";
import type { SignedIn } from "../../upstream/auth/credentials.js";
import type { UpstreamPlatform } from "../../upstream/platform.js";
import type { UpstreamHooks } from "../../upstream/types.js";
import type { LinkedApi } from "./methods.js";

/** Fetches from public addresses only, and follows no redirect to any other. */
export type FetchPublic = (url: string, init: RequestInit) => Promise<Response>;

/** What the HTTP layer gives to sign-in. */
export interface SignInHost extends SignInSettings {
  catalog: Catalog;
  settings: Settings;
  platform: UpstreamPlatform;
  hooks: UpstreamHooks | undefined;
  log: Logger;
  store: Store;
  apis: LinkedApi[];
  /** The MCP endpoint as clients reach it. The pages and OAuth's endpoints are below it. */
  resource: string;
  issuer: string;
  /** Without it, clients must register. */
  fetchPublic: FetchPublic | undefined;
}

/** The server as its own authorization server. Each `path` is what follows the endpoint. */
export interface SignIn {
  /** Resolves to the token's user, or to the reason why it is refused. */
  verify(token: string): Promise<SignedIn | string>;
  /** The RFC 8414 document. */
  metadata(): Promise<Response>;
  serve(request: Request, path: string, address: string | undefined): Promise<Response | undefined>;
  /** Undefined if this browser has proved to be `user`. Otherwise a page that asks, and returns to `path`. */
  requireUser(request: Request, path: string, user: string): Promise<Response | undefined>;
  close(): Promise<void>;
}
