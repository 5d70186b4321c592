import { DomUtils, parseDocument } from "htmlparser2";
import { lazy } from "../../../base/lazy.js";
import type { SourceTree } from "../build/tree.js";
import { annotationsOf, named } from "../model/annotations.js";
import type { Classpath } from "../model/classpath.js";
import type { JavaClass, Method } from "../syntax.js";
import { actOfName, actOfSql } from "./library.js";
import type { Act } from "./step.js";

const WRITING =
  /^(?:(?:Insert|Update|Delete)(?:Provider)?|Modifying|(?:Put|Patch|Delete)(?:Mapping|Exchange))$/;

/** Says what a method of a mapper, a repository or a remote client does, since it has no body. */
export class Statements {
  readonly #classpath: Classpath;
  readonly #mapped: () => Map<string, Act>;

  constructor(tree: SourceTree, classpath: Classpath) {
    this.#classpath = classpath;
    this.#mapped = lazy(() => readMappers(tree));
  }

  /** Undefined for one that only converts or describes: a MapStruct mapper's, or an annotation's. */
  actOf(method: Method, owner: JavaClass, self: JavaClass): Act | undefined {
    if (owner.kind === "annotation" || self.unit.imports.some(isMapStruct)) return undefined;
    const annotations = annotationsOf(method, owner, this.#classpath);
    if (annotations.some(({ name }) => WRITING.test(name))) return "write";
    if (named(annotations, "Procedure")) return "unknown";
    const sql = named(annotations, "Select", "Query", "NativeQuery")?.strings("value").join(" ");
    // Elasticsearch and MongoDB queries are JSON, and their method's name says what they do.
    if (sql && !/^\s*\{\s*["']/.test(sql)) return actOfSql(sql);
    if (named(annotations, "SelectProvider")) return "query";
    const statementIn = ({ qualifiedName }: JavaClass): Act | undefined =>
      this.#mapped().get(`${qualifiedName}.${method.name}`);
    return statementIn(self) ?? statementIn(owner) ?? actOfName(method.name);
  }
}

function isMapStruct({ name }: { name: string }): boolean {
  return name.startsWith("org.mapstruct");
}

function readMappers(tree: SourceTree): Map<string, Act> {
  const acts = new Map<string, Act>();
  for (const text of tree.xmlFiles.map((path) => tree.read(path))) {
    if (!text.includes("<mapper")) continue;
    const [mapper] = DomUtils.getElementsByTagName(
      "mapper",
      parseDocument(text, { xmlMode: true }),
    );
    if (!mapper) continue;
    const elements = mapper.children.filter((node) => "attribs" in node);
    const fragments = new Map(elements.map((element) => [element.attribs.id, element]));
    const sqlOf = (node: (typeof mapper.children)[number], depth = 0): string => {
      if (!("children" in node)) return DomUtils.textContent(node);
      const included =
        "attribs" in node &&
        node.name === "include" &&
        depth < 8 &&
        fragments.get(node.attribs.refid);
      const { children } = included || node;
      return children.map((child) => sqlOf(child, depth + 1)).join(" ");
    };
    for (const element of elements) {
      if (!/^(?:select|insert|update|delete)$/.test(element.name)) continue;
      const key = `${mapper.attribs.namespace}.${element.attribs.id}`;
      // One statement may have a form for each database, and the least safe form counts.
      if ((acts.get(key) ?? "query") !== "query") continue;
      acts.set(key, element.name === "select" ? actOfSql(sqlOf(element)) : "write");
    }
  }
  return acts;
}
