const TOKEN = /^((x-?)?authorization|[\w-]*token|[\w-]*-auth)$/i;
const NOT_A_LOGIN =
  /[xc]srf|refresh|captcha|verif|idempoten|repeat|submit|form-|confirm|device|push|lock|page|next|continu|cursor|sync|upload/i;

/** Whether a header's name says that it carries the caller's login. Other tokens belong to one request. */
export function isTokenHeader(name: string): boolean {
  return TOKEN.test(name) && !NOT_A_LOGIN.test(name);
}
