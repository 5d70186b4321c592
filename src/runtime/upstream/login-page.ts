import { ToolError } from "../../base/errors.js";

const LOGIN_PATHS = [
  /\/(?:(?:to)?log[-_]?[io]n|sign[-_]?in|sso)(?:\.(?:html?|jsp|do|action|php|aspx))?\/?(?:;.*)?$/i,
  /\/oauth2?\/(?:v[\d.]+\/)?authoriz|\/openid-connect\/auth|\/saml2?\//i,
];

/** Unlike a 401, it does not prove that nothing was done: changing a password ends at a login page too. */
export class LoginPageError extends ToolError {
  constructor(message: string, status: number) {
    super("UNAUTHENTICATED", message, { status });
  }
}

export function isLoginAddress({ pathname }: URL): boolean {
  return LOGIN_PATHS.some((pattern) => pattern.test(pathname));
}

export function isLoginPage(html: string): boolean {
  const title = /<title[^<>]*>([^<]*)/i.exec(html)?.[1] ?? "";
  return (
    /<input[^<>]*type=["']?password/i.test(html) ||
    /\b(?:log ?[io]n|sign[ -]?in)\b|登录|登錄|登入/i.test(title)
  );
}
