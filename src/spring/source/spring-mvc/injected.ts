import { memoize } from "../../../base/lazy.js";
import { type Application, classesOf } from "../application.js";
import { named } from "../model/annotations.js";
import { libraryName, unwrap } from "../model/library.js";
import { hierarchy } from "../model/types.js";
import type { JavaClass } from "../syntax.js";
import type { HandlerParameter } from "./types.js";

const FRAMEWORK_TYPE = new RegExp(
  `^(?:${[
    "(?:Http)?Servlet(?:Request|Response)|Multipart(?:HttpServlet)?Request|HttpSession|(?:Native|Servlet)?WebRequest|PushBuilder",
    "ServerWebExchange|ServerHttp(?:Request|Response)|WebSession|HttpMethod|HttpHeaders",
    "Principal|\\w*Authentication(?:Token)?|UserDetails|Jwt|OAuth2User|OidcUser|OAuth2AuthorizedClient|CsrfToken",
    "Model|ModelMap|ModelAndView|RedirectAttributes|BindingResult|Errors|SessionStatus|\\w*UriComponentsBuilder",
    "Locale|TimeZone|ZoneId|OutputStream|Writer|PagedResourcesAssembler",
  ].join("|")})$`,
);

const FRAMEWORK_ANNOTATIONS = [
  "AuthenticationPrincipal",
  "CurrentSecurityContext",
  "RegisteredOAuth2AuthorizedClient",
  "RequestAttribute",
  "SessionAttribute",
  "Value",
  "Autowired",
];

function resolversOf(application: Application): JavaClass[] {
  return classesOf(application, /ArgumentResolver\b/);
}

/** The names of the annotations and classes that these resolvers fill in. */
function claimsOf(resolvers: JavaClass[]): string[] {
  return resolvers
    .flatMap(({ methods }) => methods.filter(({ name }) => name === "supportsParameter"))
    .flatMap(({ body }) => {
      const classes = (pattern: RegExp): string[] =>
        [...body.matchAll(pattern)].map((match) => match[1] ?? "");
      // A resolver for `@UserId Long` claims the annotation, not every Long.
      const annotations = classes(/Annotation\(\s*(\w+)(?:\.|::)class/g);
      return annotations.length > 0 && !body.includes("||")
        ? annotations
        : classes(/(\w+)(?:\.|::)class/g);
    });
}

/** The same names, of the resolvers that build their value from the request's parameters. */
export const claimsFromQuery = memoize((application: Application): string[] =>
  claimsOf(
    resolversOf(application).filter(({ methods }) =>
      methods.some(({ body }) => /\.(?:getParameter(?:Values|Map)?\(|parameterMap\b)/.test(body)),
    ),
  ),
);

/** Tells the parameters that Spring, or a resolver of the application's own, fills in itself. */
export function readInjection(application: Application): (parameter: HandlerParameter) => boolean {
  const { classpath } = application;
  const resolved = claimsOf(resolversOf(application));

  return ({ type, annotations, name, location }) => {
    const supertypes = hierarchy(unwrap(type), classpath);
    if (named(annotations, ...FRAMEWORK_ANNOTATIONS, ...resolved)) return true;
    if (FRAMEWORK_TYPE.test(libraryName(unwrap(type)))) return true;
    // Library classes such as Page have resolvers that only read the usual parameters.
    if (supertypes.some((own) => own.declaration?.unit.file.module && resolved.includes(own.name)))
      return true;

    const likely = annotations.find((annotation) =>
      /^(?:Current|Login|Logged|Auth)/.test(annotation.name),
    );
    if (likely) {
      classpath.warn({
        code: "java-injected-parameter",
        message: `The parameter ${name} is left out: @${likely.name} looks like something the service fills in itself.`,
        fix: "If callers do send it, add it under the tool's args in mcp.yaml.",
        location,
      });
    }
    return likely !== undefined;
  };
}
