import type { JsonObject } from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import { type Application, classesOf } from "../application.js";
import { type Annotation, named } from "../model/annotations.js";
import { bodiesOf, lastName, parsedBody } from "../model/classpath.js";
import { libraryName, shapeOf, unwrapType } from "../model/library.js";
import { hierarchy } from "../model/types.js";
import { isDocumentedRequired, isHidden, typedValue, withDocs } from "../schemas/docs.js";
import type { Expression, JavaClass } from "../syntax.js";
import { parameterDocs } from "./controllers.js";
import type { HandlerMethod, HandlerParameter, Input } from "./types.js";
import { descendantsOf, mentions } from "../model/body.js";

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
  const classesIn = (nodes: Expression[]): string[] =>
    nodes.flatMap((node) => (node.kind === "class" ? lastName(node.type.name) : []));
  return resolvers
    .flatMap((owner) =>
      owner.methods.flatMap(
        (method) => (method.name === "supportsParameter" && parsedBody(owner, method)) || [],
      ),
    )
    .flatMap(({ code, everyCall }) => {
      const nodes = descendantsOf(code);
      // A resolver for `@UserId Long` claims the annotation, not every Long.
      const annotations = classesIn(
        everyCall.flatMap(({ name, args }) => (name.endsWith("Annotation") ? args : [])),
      );
      const hasChoice = nodes.some((node) => node.kind === "binary" && node.operator === "||");
      return annotations.length > 0 && !hasChoice ? annotations : classesIn(nodes);
    });
}

/** The same names, of the resolvers that build their value from the request's parameters. */
const claimsFromQuery = memoize((application: Application): string[] => {
  const readsQuery = (owner: JavaClass): boolean =>
    bodiesOf(owner).some((body) =>
      mentions(body, /^(?:getParameter(?:Values|Map)?|parameterMap)$/),
    );
  return claimsOf(resolversOf(application).filter(readsQuery));
});

/** Tells the parameters that Spring, or a resolver of the application's own, fills in itself. */
export function readInjection(application: Application): (parameter: HandlerParameter) => boolean {
  const { classpath } = application;
  const resolved = claimsOf(resolversOf(application));

  return ({ type, annotations, name, location }) => {
    const supertypes = hierarchy(unwrapType(type));
    if (named(annotations, ...FRAMEWORK_ANNOTATIONS, ...resolved)) return true;
    if (FRAMEWORK_TYPE.test(libraryName(unwrapType(type)))) return true;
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

const TYPES: [RegExp, JsonObject][] = [
  [/^long$/i, { type: "integer", format: "int64" }],
  [/^int(?:eger)?$/i, { type: "integer" }],
  [/^boolean$/i, { type: "boolean" }],
];

/**
 * The parameters that only swagger annotations name. They count where the method can read
 * parameters by name: from a `@RequestParam Map`, from the request itself, or through a resolver.
 */
export function documentedInputs(
  { annotations, parameters }: HandlerMethod,
  application: Application,
): Input[] {
  const claims = claimsFromQuery(application);
  const readsParameters = (parameter: HandlerParameter): boolean =>
    parameter.type.name.endsWith("ServletRequest") ||
    (/^(?:Pageable|Sort)$/.test(parameter.type.name) && isHidden(parameter.annotations)) ||
    [parameter.type, ...parameter.annotations].some(({ name }) => claims.includes(name)) ||
    (shapeOf(parameter.type).kind === "map" &&
      parameter.annotations.some(({ name }) => name === "RequestParam"));
  if (!parameters.some(readsParameters)) return [];
  return parameterDocs(annotations).flatMap((docs): Input[] => {
    const name = docs.string("name");
    const place = (docs.string("paramType") ?? docs.choice("in") ?? "query").toLowerCase();
    const isBound = parameters.some(
      (parameter) =>
        !readsParameters(parameter) &&
        (parameter.name === name || parameter.annotations.includes(docs)),
    );
    if (!name || isBound || isHidden([docs]) || (place !== "query" && place !== "header"))
      return [];
    const schema = withDocs(schemaOf(docs), [docs]);
    return [{ name, source: place, schema, required: isDocumentedRequired([docs]) }];
  });
}

function schemaOf(docs: Annotation): JsonObject {
  const [list] = docs.nested("array");
  if (list) return { type: "array", items: schemaOf(list) };
  const written =
    docs.types("dataTypeClass")[0]?.name ??
    docs.string("dataType", "ref") ??
    docs.nested("schema")[0]?.string("type") ??
    "";
  const schema = TYPES.find(([pattern]) => pattern.test(lastName(written)))?.[1] ?? {
    type: "string",
  };
  const usual = typedValue(docs.nested("schema")[0]?.string("defaultValue"), schema);
  return usual === undefined ? schema : { ...schema, default: usual };
}
