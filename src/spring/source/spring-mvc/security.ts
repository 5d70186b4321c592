import type { JsonObject } from "../../../base/json.js";
import { type Application, classesOf } from "../application.js";
import { withoutComments } from "../java/text.js";
import { type Annotation, annotationsOf } from "../model/annotations.js";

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
