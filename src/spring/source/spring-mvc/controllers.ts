import { calleeOf } from "../effects/dispatch.js";
import {
  type Annotation,
  annotationOn,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import { mentions } from "../model/body.js";
import { type Classpath, locationOf, parsedBody } from "../model/classpath.js";
import { libraryName, unwrapType } from "../model/library.js";
import {
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  rawType,
  resolveType,
  returnTypeOf,
} from "../model/types.js";
import type { JavaClass, Method } from "../syntax.js";
import { mappingIn } from "./routes.js";
import type { HandlerMethod, HandlerParameter } from "./types.js";

interface Declared {
  method: Method;
  owner: DeclaredType;
}

const STEREOTYPES = [
  "RestController",
  "Controller",
  "RepositoryRestController",
  "BasePathAwareController",
];

export function findControllers(classpath: Classpath): JavaClass[] {
  const composed = classpath
    .classesMentioning(/@interface\b|\bannotation class\b/)
    .filter((type) => type.kind === "annotation" && annotationOn(type, ...STEREOTYPES));
  const names = [
    ...STEREOTYPES,
    "RequestMapping",
    ...composed.map(({ name }) => name.replaceAll("$", "\\$")),
  ];
  return classpath
    .classesMentioning(new RegExp(`@[\\w.]*\\b(?:${names.join("|")})\\b`))
    .filter((type) => {
      if ((type.kind !== "class" && type.kind !== "record") || type.modifiers.includes("abstract"))
        return false;
      const own = annotationsOf(type, type);
      // Before Spring 6, any bean with a class-level mapping was a handler.
      return Boolean(
        named(own, ...STEREOTYPES) ??
        (named(own, "Component", "Service") && named(own, "RequestMapping", "ResponseBody")),
      );
    });
}

/** The mapped methods of a controller, its inherited ones included. */
export function handlersOf(controller: JavaClass): HandlerMethod[] {
  const overrides: Declared[][] = [];
  for (const owner of hierarchy(rawType(controller)).filter(isDeclared)) {
    for (const method of owner.declaration.methods) {
      if (method.modifiers.includes("static")) continue;
      const declared = { method, owner };
      const chain = overrides.find(
        ([first]) => first && first.owner !== owner && sameSignature(first, declared),
      );
      if (chain) chain.push(declared);
      else overrides.push([declared]);
    }
  }
  return overrides.flatMap((chain) => toHandler(chain, controller) ?? []);
}

/** Whether a handler writes the reply itself, rather than naming a view to render. */
export function writesBody(handler: HandlerMethod): boolean {
  const { annotations, classAnnotations, returns, body } = handler;
  if (rendersFile(handler)) return true;
  if (/^(?:ModelAndView|View|RedirectView|Rendering)$/.test(libraryName(unwrapType(returns))))
    return false;
  return (
    named([...annotations, ...classAnnotations], "ResponseBody", "RestController") !== undefined ||
    [returns, ...returns.args].some(({ name }) =>
      /^(?:ResponseEntity|HttpEntity|ProblemDetail|StreamingResponseBody|\w+Emitter)$/.test(name),
    ) ||
    (returns.name === "void" &&
      mentions(body, /^get(?:OutputStream|Writer)$|\.(?:outputStream|writer)$/) &&
      !mentions(body, /text\/html|TEXT_HTML/))
  );
}

/** A view may be a spreadsheet or a PDF, which makes its handler a download. */
export function rendersFile({ returns, name, body }: HandlerMethod): boolean {
  const file = /(?:Excel|Xlsx?|Pdf|Csv)View\b|\bexport(?:Xls|Excel|Pdf|Csv)/;
  return returns.name === "ModelAndView" && (file.test(name) || mentions(body, file));
}

/** Swagger lets a method describe its parameters from above. */
export function parameterDocs(annotations: Annotation[]): Annotation[] {
  return annotations
    .flatMap((annotation) => [annotation, ...annotation.nested("value", "parameters")])
    .filter(({ name }) => name === "Parameter" || name === "ApiImplicitParam");
}

/** The classes that are the request body of more than one handler. */
export function sharedBodies(handlers: HandlerMethod[]): Set<JavaClass> {
  const bodies = handlers
    .flatMap(({ parameters }) => parameters)
    .flatMap(
      ({ annotations, type }) =>
        (named(annotations, "RequestBody") && unwrapType(type).declaration) ?? [],
    );
  return new Set(bodies.filter((body, index) => bodies.indexOf(body) !== index));
}

/** The supertypes from outside the tree that may hold mappings, as generated API interfaces do. */
export function missingSupertypes(controller: JavaClass): JavaType[] {
  const overrides = controller.methods.some((method) => {
    const annotations = annotationsOf(method, controller);
    return named(annotations, "Override") && !mappingIn(annotations);
  });
  const missing = hierarchy(rawType(controller)).filter(
    (type) =>
      !type.declaration &&
      (type.qualifiedName === type.name ? type.name !== "Serializable" : !libraryName(type)),
  );
  return overrides || (missing.length > 0 && handlersOf(controller).length === 0) ? missing : [];
}

function sameSignature(a: Declared, b: Declared): boolean {
  const erased = ({ method, owner }: Declared): string =>
    method.parameters.map(({ type }) => resolveType(type, owner, method).name).join();
  return a.method.name === b.method.name && erased(a) === erased(b);
}

function toHandler(chain: Declared[], controller: JavaClass): HandlerMethod | undefined {
  const annotations = chain.flatMap(({ method, owner }) =>
    annotationsOf(method, owner.declaration),
  );
  const mapping = mappingIn(annotations);
  if (!mapping || !chain[0]) return undefined;
  const { method, owner } = chain[0];
  const doc = chain
    .map((declared) => declared.method.doc)
    .find((candidate) => candidate?.text || candidate?.params.size);

  const fromAbove = parameterDocs(annotations);
  const parameters = method.parameters.map(({ name, type, line }, index): HandlerParameter => {
    const own = chain.flatMap((declared) => {
      const parameter = declared.method.parameters[index];
      return parameter ? annotationsOf(parameter, declared.owner.declaration) : [];
    });
    const wireName =
      named(own, "RequestParam", "PathVariable", "RequestHeader", "RequestPart")?.string(
        "value",
        "name",
      ) ?? name;
    return {
      name,
      type: resolveType(type, owner, method),
      annotations: [
        ...own,
        ...fromAbove.filter((annotation) => annotation.string("name") === wireName),
      ],
      hasDefault: chain.some((declared) => declared.method.parameters[index]?.value),
      doc: doc?.params.get(name),
      location: locationOf(owner.declaration, line),
    };
  });
  return {
    controller,
    name: method.name,
    callee: calleeOf(rawType(controller), owner, method),
    mapping,
    annotations,
    classAnnotations: inheritedAnnotations(controller),
    parameters,
    returns: returnTypeOf(method, owner),
    doc,
    body: parsedBody(owner.declaration, method),
    location: locationOf(owner.declaration, method.line),
  };
}
