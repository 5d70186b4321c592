import type { TokenPlacement } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import { isSendableHeaderValue } from "../../../base/fields.js";
import { parseSetCookie } from "set-cookie-parser";
import type { ResponseHead } from "../net/transport.js";
import { reportSecret } from "../secrets.js";
import type { SecretListener } from "../types.js";
import { placeToken } from "./credentials.js";

/** A shorter value is a preference or a tenant, and masking it would damage results. */
const MIN_SECRET_LENGTH = 8;

/** What logging in gave, to be presented with each request. */
export class Session {
  token: string | undefined;
  /** Names are in lower case. */
  readonly headers = new Map<string, string>();
  readonly cookies = new Map<string, string>();
  /** A header that repeats a cookie, and so follows it when the service replaces it. */
  echo: { header: string; cookie: string } | undefined;

  /** Keeps the cookies that a response sets. All belong to the one API, so paths are ignored. */
  keepCookies({ headers }: ResponseHead): void {
    const lines = [headers["set-cookie"] ?? []].flat();
    for (const { name, value, maxAge, expires } of parseSetCookie(lines, { decodeValues: false })) {
      const secondsLeft = maxAge ?? (expires ? (expires.getTime() - Date.now()) / 1000 : 1);
      if (value === "" || secondsLeft <= 0) this.cookies.delete(name);
      else this.cookies.set(name, value);
    }
  }

  present(placement: TokenPlacement = {}): [string, string][] {
    const headers = [...this.headers];
    const echoed = this.echo && this.cookies.get(this.echo.cookie);
    if (this.echo && echoed) headers.push([this.echo.header, echoed]);
    if (this.cookies.size > 0)
      headers.push(["cookie", Array.from(this.cookies, (pair) => pair.join("=")).join("; ")]);
    const [unsendable] = headers.find(([, value]) => !isSendableHeaderValue(value)) ?? [];
    if (unsendable !== undefined) {
      throw new ToolError(
        "UNAUTHENTICATED",
        `The ${unsendable} header from logging in holds a character that a header cannot carry.`,
      );
    }
    return this.token === undefined
      ? headers
      : [...headers, placeToken(this.token, placement, "The token from logging in")];
  }

  reportSecrets(onSecret: SecretListener): void {
    if (this.token !== undefined) reportSecret(this.token, onSecret);
    for (const value of [...this.headers.values(), ...this.cookies.values()])
      if (value.length >= MIN_SECRET_LENGTH) reportSecret(value, onSecret);
  }
}
