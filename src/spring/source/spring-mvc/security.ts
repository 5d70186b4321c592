import type { JsonObject } from "../../../base/json.js";
import { isTokenHeader } from "../../../compiler/dialects/token-header.js";
import { type Application, classesOf } from "../application.js";
import { hasPlaceholder } from "../build/settings.js";
import { withoutComments } from "../java/text.js";
import { type Annotation, annotationsOf, named } from "../model/annotations.js";
import { evaluate, findField } from "../model/constants.js";
import type { JavaClass } from "../syntax.js";

/** The security schemes that an application declares for its API docs, by name. */
export function securitySchemesOf(application: Application): [string, JsonObject][] {
  return classesOf(application, /\bSecurityScheme\b/).flatMap((type): [string, JsonObject][] => {
    const declared = annotationsOf(type, type, application.classpath)
      .flatMap((annotation) => [annotation, ...annotation.nested("value")])
      .filter(({ name }) => name === "SecurityScheme");
    if (declared.length > 0) return declared.flatMap(fromAnnotation);

    // springdoc's builder: `addSecuritySchemes("jwt", new SecurityScheme().type(HTTP).scheme("bearer"))`.
    const built = withoutComments(type.unit.file.text).matchAll(
      /addSecuritySchemes\(\s*(?:"([^"]+)"|[\w.]+)\s*,[^;,]*?\bHTTP\b[^;,]*?\.scheme\(\s*"(bearer|basic)"/gi,
    );
    return [...built].map(([, name, scheme = ""]) => [
      name ?? scheme,
      { type: "http", scheme: scheme.toLowerCase() },
    ]);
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
const READS_HEADER = /\.(?:getHeader|getFirst)\(\s*("[^"]+"|[\w.]+(?:\(\))?)\s*\)/g;
const DOCUMENTS_HEADER =
  /\bApiKey\([^,;]+,\s*("[^"]+"|[\w.]+)\s*,\s*(?:"header"|In\.HEADER)|\bSecurityScheme\(\)(?=[^;]*\bAPIKEY\b)(?=[^;]*\bHEADER\b)[^;]*?\.name\(\s*("[^"]+"|[\w.]+)\s*\)/g;

/** The headers that the application's filters, interceptors and resolvers take a token from. */
export function tokenHeadersOf(application: Application): string[] {
  const namesIn = (types: JavaClass[], pattern: RegExp): string[] =>
    types
      .filter(({ outer }) => !outer)
      .flatMap((type) =>
        [...withoutComments(type.unit.file.text).matchAll(pattern)].flatMap(
          ([, one, other = ""]) => valueOf(one ?? other, type, application) ?? [],
        ),
      );
  const guards = classesOf(application, /\.get(?:Header|First)\(/).filter(({ unit }) =>
    unit.classes
      .flatMap((type) => [type, ...type.nested])
      .some(({ supertypes }) => supertypes.some(({ name }) => GUARD.test(name))),
  );
  const names = [
    application.settings.get("sa-token.token-name") ?? [],
    namesIn(classesOf(application, /\b(?:ApiKey|SecurityScheme)\(/), DOCUMENTS_HEADER),
    namesIn(guards, READS_HEADER),
    classesOf(application, /\boauth2ResourceServer\s*[({]|^@EnableResourceServer\b/m).map(
      () => "Authorization",
    ),
  ].flat();
  const tokens = names.filter(isTokenHeader);
  return [...new Map(tokens.map((name) => [name.toLowerCase(), name])).values()];
}

/** A literal, a constant, a field with `@Value`, or a getter of `@ConfigurationProperties`. */
function valueOf(written: string, scope: JavaClass, application: Application): string | undefined {
  const { classpath, settings } = application;
  if (written.startsWith('"')) return written.slice(1, -1);
  const [name = "", getter] = written.replace(/^this\./, "").split(/\.get(?=\w+\(\)$)/);
  const found = findField(name, scope, classpath);

  let value = evaluate({ kind: "name", name }, scope, classpath);
  if (found && getter !== undefined) {
    const holder = classpath.find(found.field.type.name, found.owner);
    const prefix =
      holder &&
      named(annotationsOf(holder, holder, classpath), "ConfigurationProperties")?.string(
        "prefix",
        "value",
      );
    value = prefix && settings.get(`${prefix}.${getter.replace("()", "")}`);
  } else if (found) {
    value =
      named(annotationsOf(found.field, found.owner, classpath), "Value")?.string("value") ?? value;
  }
  const text = value === undefined ? undefined : settings.fill(String(value));
  return text && !hasPlaceholder(text) ? text : undefined;
}
