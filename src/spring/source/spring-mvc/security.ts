import type { JsonObject } from "../../../base/json.js";
import { isTokenHeader } from "../../../compiler/dialects/token-header.js";
import { type Application, classesOf, injectedBean, settledText } from "../application.js";
import { type Annotation, annotationsOf } from "../model/annotations.js";
import { descendantsOf, wordsOf } from "../model/body.js";
import { bodiesOf } from "../model/classpath.js";
import { Evaluator } from "../model/evaluator.js";
import type { Expression, JavaClass } from "../syntax.js";

/** The security schemes that an application declares for its API docs, by name. */
export function securitySchemesOf(application: Application): [string, JsonObject][] {
  return classesOf(application, /\bSecurityScheme\b/).flatMap((type): [string, JsonObject][] => {
    const declared = annotationsOf(type, type)
      .flatMap((annotation) => [annotation, ...annotation.nested("value")])
      .filter(({ name }) => name === "SecurityScheme");
    if (declared.length > 0) return declared.flatMap(fromAnnotation);

    // springdoc's builder: `addSecuritySchemes("jwt", new SecurityScheme().type(HTTP).scheme("bearer"))`.
    return nodesIn(type).flatMap((node): [string, JsonObject][] => {
      const [name, built] =
        node.kind === "call" && node.name === "addSecuritySchemes" ? node.args : [];
      const scheme = textOf(argumentIn(built, "scheme"), type, application)?.toLowerCase();
      if (!wordsOf(built).includes("HTTP") || (scheme !== "bearer" && scheme !== "basic"))
        return [];
      return [[name?.kind === "literal" ? String(name.value) : scheme, { type: "http", scheme }]];
    });
  });
}

function fromAnnotation(annotation: Annotation): [string, JsonObject][] {
  const name = annotation.string("name");
  if (!name) return [];
  const type = annotation.choice("type");
  if (type === "HTTP")
    return [[name, { type: "http", scheme: annotation.string("scheme") ?? "bearer" }]];
  if (type !== "APIKEY") return [[name, { type: "http", scheme: "bearer" }]];
  const place = annotation.choice("in")?.toLowerCase() ?? "header";
  return [[name, { type: "apiKey", in: place, name: annotation.string("paramName") ?? name }]];
}

const GUARD = /(?:Filter|Interceptor\w*|ArgumentResolver|SessionManager)$/;

/** The headers that the application's filters, interceptors and resolvers take a token from. */
export function tokenHeadersOf(application: Application): string[] {
  const namesIn = (
    types: JavaClass[],
    headerOf: (node: Expression) => Expression | undefined,
  ): string[] =>
    types.flatMap((type) =>
      nodesIn(type).flatMap((node) => textOf(headerOf(node), type, application) ?? []),
    );
  const guards = classesOf(application, /\.get(?:Header|First)\(/).filter(({ unit }) =>
    unit.classes
      .flatMap((type) => [type, ...type.nested])
      .some(({ supertypes }) => supertypes.some(({ name }) => GUARD.test(name))),
  );
  const names = [
    application.settings.get("sa-token.token-name") ?? [],
    namesIn(classesOf(application, /\b(?:ApiKey|SecurityScheme)\(/), documentedHeader),
    namesIn(guards, (node) =>
      node.kind === "call" && /^get(?:Header|First)$/.test(node.name) ? node.args[0] : undefined,
    ),
    classesOf(application, /\boauth2ResourceServer\s*[({]|^@EnableResourceServer\b/m).map(
      () => "Authorization",
    ),
  ].flat();
  const tokens = names.filter(isTokenHeader);
  return [...new Map(tokens.map((name) => [name.toLowerCase(), name])).values()];
}

/** The header of springfox's `new ApiKey(id, header, "header")`, or of springdoc's builder. */
function documentedHeader(node: Expression): Expression | undefined {
  if (node.kind === "new" && node.type.name === "ApiKey")
    return wordsOf(node.args[2]).some((word) => /^header$/i.test(word)) ? node.args[1] : undefined;
  const name = argumentIn(node, "name");
  const isKey = name && wordsOf(argumentIn(node, "type")).includes("APIKEY");
  return isKey && wordsOf(node).includes("HEADER") ? name : undefined;
}

/** The argument of one link in a chain of calls. */
function argumentIn(chain: Expression | undefined, name: string): Expression | undefined {
  if (chain?.kind !== "call") return undefined;
  return chain.name === name ? chain.args[0] : argumentIn(chain.target, name);
}

/** All the code of a class's methods and fields. */
function nodesIn(type: JavaClass): Expression[] {
  return [
    ...bodiesOf(type).map(({ code }) => code),
    ...type.fields.map(({ value }) => value),
  ].flatMap((code) => (code ? descendantsOf(code) : []));
}

/** A literal, a constant, a field with `@Value`, or a getter of `@ConfigurationProperties`. */
function textOf(
  node: Expression | undefined,
  scope: JavaClass,
  application: Application,
): string | undefined {
  const self = injectedBean(scope, application);
  const value = node && new Evaluator().valueOf(node, scope, { self });
  return settledText(value, application) || undefined;
}
