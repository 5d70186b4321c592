import { DomUtils, parseDocument } from "htmlparser2";
import { cached, lazy, memoize } from "../../../base/lazy.js";
import type { SourceTree } from "../build/tree.js";
import { type Annotation, annotationsOf, named } from "../model/annotations.js";
import { descendantsOf } from "../model/body.js";
import { parsedBody, qualifierOf } from "../model/classpath.js";
import { type Callee, isRemote, libraryParents } from "./dispatch.js";
import { actOfName, actOfSql, isStoreParent, type LibraryAct } from "./library.js";

type XmlNode = ReturnType<typeof parseDocument>["children"][number];
type XmlElement = Extract<XmlNode, { attribs: unknown }>;

/** A piece of SQL, or an attribute that holds an expression, with the `<if>` tests around it. */
interface Piece {
  text: string;
  tests: string[];
  isAttribute?: boolean;
}

/** A MyBatis statement, from a mapper's XML or from an annotation, with its includes in place. */
export interface Statement {
  /** `select`, `insert`, `update` or `delete`. */
  verb: string;
  pieces: Piece[];
  /** Some of it is not here, or is in a language of its own. */
  isPartial: boolean;
}

/** How a statement's expressions may name a parameter of its method. */
interface Binding {
  parameter: string;
  /** Absent where its name is a constant from a jar, so that any expression may read it. */
  names?: string[];
  /** It is the only one and has no `@Param`, so its properties stand by themselves. */
  isSole: boolean;
}

const WRITING =
  /^(?:(?:Insert|Update|Delete)(?:Provider)?|Modifying|(?:Put|Patch|Delete)(?:Mapping|Exchange))$/;
const REQUEST = /^(?:\w+(?:Mapping|Exchange)|RequestLine|GET|POST|PUT|PATCH|DELETE)$/;
const DERIVED_QUERY = /^(?:find|read|get|query|search|stream|count|exists)/;
/** The queries that code generators give every mapper. Their XML is often made at build time. */
const GENERATED_QUERY =
  /^(?:(?:select|count)By(?:Example(?:With\w+)?|PrimaryKey|Id)|select(?:One|List|Page|All|Count))$/;
const MAX_INCLUDE_DEPTH = 8;

/** Says what a method of a mapper, a repository or a remote client does, since it has no body. */
export class Statements {
  /** By namespace and id. One statement may have a form for each database. */
  readonly #elements: () => Map<string, XmlElement[]>;

  constructor(tree: SourceTree) {
    this.#elements = lazy(() => readMappers(tree));
  }

  /** Each form of the method's MyBatis statement. */
  readonly of = memoize(({ self, owner, method }: Callee): Statement[] => {
    const annotations = annotationsOf(method, owner.declaration);
    const stated = named(annotations, "Select", "Insert", "Update", "Delete");
    if (stated) {
      const sql = stated.constants("value");
      const text = sql.join(" ");
      const script = text.includes("<script>") ? text : `<![CDATA[${text}]]>`;
      const isPartial = sql.includes(undefined) || named(annotations, "Lang") !== undefined;
      const statement = { verb: stated.name.toLowerCase(), pieces: [], isPartial };
      return [this.#read(parseDocument(script, { xmlMode: true }), owner.qualifiedName, statement)];
    }
    const own = this.#named(`${self.qualifiedName}.${method.name}`);
    return own.length > 0 ? own : this.#named(`${owner.qualifiedName}.${method.name}`);
  });

  #named(id: string): Statement[] {
    const forms = this.#elements().get(id) ?? [];
    return forms
      .filter(({ name }) => name !== "sql")
      .map((form) => {
        const isPartial = form.attribs.lang !== undefined;
        return this.#read(form, qualifierOf(id), { verb: form.name, pieces: [], isPartial });
      });
  }

  bindingsOf({ owner, method: { parameters } }: Callee): Binding[] {
    // MyBatis does not count these, so a parameter beside them is still the only one.
    const counted = parameters.filter(
      ({ type }) => !/RowBounds|ResultHandler|Pag(?:e|ination)$/.test(type.name),
    );
    return parameters.map((parameter, index) => {
      const param = named(annotationsOf(parameter, owner.declaration), "Param");
      const name = param ? param.string("value") : parameter.name;
      const names = name ? [name, `param${index + 1}`, `arg${index}`, "_parameter"] : undefined;
      return { parameter: parameter.name, names, isSole: !param && counted.length === 1 };
    });
  }

  /** The text is SQL, or the id of a statement, which is what a `SqlSession` takes. */
  actOfText(text: string): LibraryAct {
    return actOfForms(this.#named(text)) ?? actOfSql(text);
  }

  /** Whether the method is one that MapStruct writes, which only converts. */
  converts({ self }: Callee): boolean {
    return self.declaration.unit.imports.some(({ name }) => name.startsWith("org.mapstruct"));
  }

  /** Undefined for one that only converts or describes, as an annotation's or a projection's does. */
  actOf(callee: Callee): LibraryAct | undefined {
    const { self, owner, method } = callee;
    if (owner.declaration.kind === "annotation" || this.converts(callee)) return undefined;
    const annotations = annotationsOf(method, owner.declaration);
    if (annotations.some(({ name }) => WRITING.test(name))) return "write";
    if (named(annotations, "Procedure")) return "unknown";
    const provider = named(annotations, "SelectProvider");
    if (provider)
      return actOfSql(this.#providedSql(provider, method.name)) === "write" ? "write" : "query";

    const query = named(annotations, "Query", "NativeQuery")?.strings("value").join(" ");
    // Elasticsearch and MongoDB queries are JSON, and their method's name says what they do.
    if (query && !/^\s*\{\s*["']/.test(query)) return actOfSql(query);
    const stated = actOfForms(this.of(callee));
    if (stated) return stated;

    const byName = actOfName(method.name);
    if (byName === "write") return byName;
    if (isRemote(self.declaration) || annotations.some(({ name }) => REQUEST.test(name)))
      return "remote";
    if (GENERATED_QUERY.test(method.name) && /(?:Mapper|D[Aa][Oo])$/.test(self.name))
      return "query";
    const parents = libraryParents(self).filter(isStoreParent);
    // Spring Data derives the query from the name, so there the name is the code.
    if (parents.some(({ name }) => name.includes("Repository")))
      return DERIVED_QUERY.test(method.name) ? "query" : "unknown";
    const isAccessor = method.parameters.length === 0 && /^(?:get|is)[A-Z]/.test(method.name);
    return isAccessor && !/(?:Service|Client|Api|Mapper|D[Aa][Oo])$/.test(self.name)
      ? undefined
      : "unknown";
  }

  /** The texts that a provider's method builds its statement from. */
  #providedSql(provider: Annotation, statement: string): string {
    const type = provider.classes()[0]?.declaration;
    const method = type?.methods.find(
      ({ name }) => name === (provider.string("method") ?? statement),
    );
    const body = type && method && parsedBody(type, method);
    const nodes = body ? descendantsOf(body.code) : [];
    return nodes.flatMap((node) => (node.kind === "literal" ? node.value : [])).join(" ");
  }

  #read(
    node: XmlNode,
    namespace: string,
    into: Statement,
    tests: string[] = [],
    depth = 0,
  ): Statement {
    if (!("children" in node)) {
      into.pieces.push({ text: DomUtils.textContent(node), tests });
      return into;
    }
    const { name, attribs } =
      "attribs" in node ? node : { name: "", attribs: {} as Record<string, string> };
    for (const key of ["test", "collection", "value"])
      if (attribs[key]) into.pieces.push({ text: attribs[key], tests, isAttribute: true });
    // The words that these elements put before their content.
    into.pieces.push({ text: /^(?:set|where)$/.test(name) ? name : (attribs.prefix ?? ""), tests });
    const inner = attribs.test === undefined ? tests : [...tests, attribs.test];
    for (const child of node.children) this.#read(child, namespace, into, inner, depth);
    // It runs when every test before it fails, which may be because a value is absent.
    if (name === "otherwise" && DomUtils.textContent(node).trim()) {
      for (const when of DomUtils.getElementsByTagName("when", node.parent ?? []))
        into.pieces.push({ text: `!(${when.attribs.test})`, tests, isAttribute: true });
    }
    if (name !== "include") return into;

    const id = [`${namespace}.${attribs.refid}`, attribs.refid ?? ""].find((each) =>
      this.#elements().has(each),
    );
    if (!id || depth > MAX_INCLUDE_DEPTH) return Object.assign(into, { isPartial: true });
    for (const fragment of this.#elements().get(id)!)
      if (fragment.name === "sql") this.#read(fragment, qualifierOf(id), into, tests, depth + 1);
    return into;
  }
}

function actOfForms(forms: Statement[]): LibraryAct | undefined {
  const acts = forms.map((each) => (each.verb === "select" ? actOfSql(sqlOf(each)) : "write"));
  return acts.find((act) => act !== "query") ?? acts[0];
}

function sqlOf({ pieces }: Statement): string {
  return pieces.flatMap(({ text, isAttribute }) => (isAttribute ? [] : text)).join(" ");
}

/** The OGNL in a piece: all of an attribute, or what stands in `#{…}` and `${…}`. */
export function expressionsIn({ text, isAttribute }: Piece): string[] {
  return isAttribute
    ? [text]
    : Array.from(text.matchAll(/[#$]\{([^}]*)\}/g), ([, code = ""]) => code);
}

/** The first two names of each path in an expression, and whether it is only compared with null. */
export function pathsIn(code: string): { head: string; next?: string; isTested: boolean }[] {
  const bare = code.replace(/'[^']*'|"[^"]*"|,\s*(?:jdbcType|javaType|mode)\s*=\s*[\w.]+/g, " ");
  return Array.from(bare.matchAll(/([\p{L}\w.]+)(\s*[!=]=\s*null)?/gu), ([, path = "", test]) => {
    const [head = "", next] = path.split(".");
    return { head, next, isTested: test !== undefined };
  });
}

function readMappers(tree: SourceTree): Map<string, XmlElement[]> {
  const elements = new Map<string, XmlElement[]>();
  for (const text of tree.xmlFiles.map((path) => tree.read(path))) {
    if (!text.includes("<mapper")) continue;
    const document = parseDocument(text, { xmlMode: true });
    const [mapper] = DomUtils.getElementsByTagName("mapper", document);
    for (const element of mapper?.children.filter((node) => "attribs" in node) ?? []) {
      if (!/^(?:select|insert|update|delete|sql)$/.test(element.name)) continue;
      const key = `${mapper?.attribs.namespace}.${element.attribs.id}`;
      cached(elements, key, () => []).push(element);
    }
  }
  return elements;
}
