/** Headers for the connection, a cache or a browser. Specs declare them, and they tell a model nothing. */
const PLUMBING =
  /^(?:access-control-.*|cross-origin-.*|content-(?:type|length|encoding|security-policy.*)|transfer-encoding|connection|keep-alive|date|server|via|vary|pragma|expires|cache-control|strict-transport-security|(?:referrer|permissions)-policy|x-(?:frame-options|content-type-options|xss-protection|powered-by))$/;
const PAGING =
  /(?:^|-)(?:total|pages?|paging|pagination|cursor|continuation|next|offset|has-more)(?:-|count|$)/;
const CREDENTIAL =
  /cookie|auth(?!or(?!i[sz]))|secret|passw|credential|session|[cx]srf|jwt|bearer|(?:^|-)(?:sid|ticket|otp)$|^(?:x-)?key$|(?:api|app|access|private|client|subscription|licen[cs]e|encryption|signing|master|customer|user|functions)-?key|(?:access|refresh|id|api|security)-?token/;
/** A token is a credential, unless its name says that it marks a place in a list. */
const POSITION = /next|prev|page|paging|continu|cursor|sync|delta|skip|resum|scroll/;

/** The headers that name a job's status address whatever the reply's status, as Azure's do. */
export const MONITOR_HEADERS = ["operation-location", "azure-asyncoperation"];

/** Names are in lower case here. */
export function isPagingHeader(name: string): boolean {
  return PAGING.test(name);
}

/** Whether a model may not see the header, whatever the spec declares. */
export function isCredentialHeader(name: string): boolean {
  const dashed = name.replaceAll("_", "-");
  return CREDENTIAL.test(dashed) || (dashed.includes("token") && !POSITION.test(dashed));
}

export function isPlumbingHeader(name: string): boolean {
  return PLUMBING.test(name);
}
