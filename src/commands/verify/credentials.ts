import { nestedAt } from "../../base/dotted-path.js";

import { pointerKeys } from "../../base/json.js";
import { apiNamed } from "../../compiler/api/api.js";
import { apiPath } from "../../compiler/manifest/manifest.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import type { SecurityScheme } from "../../contract/api-settings.js";
import { apiVariable } from "../../conventions/variables.js";
import { apiIn } from "../../wire/apis.js";

import { isCredentialHeader } from "../../wire/reply-headers.js";
import { type Answer, describeRefusal, failedToLogIn } from "./answer.js";
import { overlayTarget } from "./overlay.js";
import { apiOfTool, type PlannedProject } from "./project.js";
import type { Mend } from "./result.js";
import type { Proved, Run } from "./run.js";
import type { Specimen } from "./values.js";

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
const ABOUT_LOGIN =
  /unauthori[sz]ed|unauthenticated|not (?:logged|signed) in|(?:invalid|missing|expired|bad|no)\W+(?:\w+ )?(?:token|credentials?|api.?key)|(?:token|credentials?|api.?key)\W+(?:is |has )?(?:invalid|missing|expired|required)|[未请先重新]登[录陆]|登[录陆].{0,4}(?:过期|失效|超时)|认证失败|未认证|(?:token|令牌).{0,4}(?:无效|过期|失效|为空|非法|错误)/i;
const HEADER_NAMED =
  /header\W{1,3}([a-z]\w*(?:-\w+)+|\w+(?=['"`]))|([a-z]\w*(?:-\w+)+)\W{1,3}header|请求头\W{0,3}([a-z][\w-]+)|\b(x-[a-z]+(?:-[a-z]+)*)\b/i;

/** Whether a failure is about who is calling, whatever its status. */
export function refusesCaller(answer: Answer): boolean {
  const { code, error = "" } = answer.error ?? {};
  return code === "UNAUTHENTICATED" || failedToLogIn(answer) || ABOUT_LOGIN.test(error);
}

/** The header that a refusal names. */
export function missingHeader({ error }: Answer): string | undefined {
  const name = HEADER_NAMED.exec(error?.error ?? "")
    ?.slice(1)
    .find(Boolean);
  return name && /^[a-z_-]{3,40}$/i.test(name) ? name : undefined;
}

/** A refused password may lock its account, so it is never sent again. */
export function sendsPassword(project: PlannedProject, tool: ToolPlan): boolean {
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
export async function diagnoseCredentials(
  run: Run,
  specimen: Specimen,
  isTaken = false,
): Promise<Proved> {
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
  answer: Answer,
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
