// What calls do when their code is in a jar, as far as their names tell.

import { words, wordSet } from "../../../base/case.js";
import { classpathOf } from "../model/classpath.js";
import { shapeOf } from "../model/library.js";
import type { JavaType } from "../model/types.js";

/** One thing that a method does to stored state, or that could not be followed. */
export type LibraryAct =
  | "query"
  | "write"
  /** A call whose code is not here, and that is not known to be harmless. */
  | "unknown"
  /** A request to another service, whose name proves nothing. */
  | "remote"
  | "cache-read"
  | "cache-put"
  /** Reading a collection that a bean keeps, whose items are then the records themselves. */
  | "memory-read"
  /** Changing a JPA entity, which a transaction then saves without being asked. */
  | "entity-change"
  | "object-change";

const READS = wordSet(
  "select find get query list page count exists exist search read fetch load retrieve stream scan has is contains " +
    "one single first key keys entry members entries range size aggregate download lookup view values sum paginate",
);
const WRITES = wordSet(
  "insert save update delete del remove add create put set merge persist flush upsert replace modify edit " +
    "send publish push post patch upload write clear clean evict increment incr decrement decr expire offer poll pop " +
    "submit cancel start stop pause resume trigger schedule complete claim drop truncate store append sync reset",
);

/** Verbs that reach outside the process whatever they are called on, unlike `add` or `put`. */
const OUTSIDE_WRITE =
  /^(?:save|persist|upsert|upload|publish|commit|exec$|execute(?:Update|Batch|LargeUpdate)|send(?!Error|Redirect)|(?:do|http)?[pP]ost|createPost|transferTo|renameTo|login$|logout|kickout|invalidate$|(?:insert|update|delete|remove)(?:By|Batch)|deleteIfExists)/;
/** Calls that run other code, or that change the process or the caller's session. */
const OPAQUE = /^(?:invoke\w*|eval|connect|open(?:Stream|Connection)|addCookie|setAuthentication)$/;
/** Classes of known libraries that reach outside the process, with the calls by which they do. */
const GATEWAYS: [type: RegExp, calls: RegExp][] = [
  [
    /^File(?:s|Utils?)?$/,
    /^(?:write|del(?!eteOnExit)|move|copy|rename|clean|touch|append|force|create(?!Temp)|mkdir|new\w*(?:Writer|Output))/,
  ],
  [/^(?:Http(?:Util|Request)s?|\w*Socket|Ftp\w*|Jsch\w*)$/, /^(?!(?:en|de)code|toParams)/],
  [/^(?:System|Preferences)$/, /^(?:set|clear|put|exit)/],
  [/^Stp\w+$/, /^(?!get|is|has|check)/],
];

/** Types that stand for a database, a cache or another service. */
const RESOURCE =
  /(?:Template|Client|Operations|Connection|Statement|Session|EntityManager|Repository|Mapper|D[Aa][Oo]|Service|ServiceImpl|Sender|Producer|Publisher|Scheduler|Cache|Bucket|Jedis|DSLContext|ChainWrapper|^Db|^Model)$/;
/** Beans and types that only compute, although they are injected or are named like a resource. */
export const COMPUTES =
  /(?:(?:Object|Json|Xml|Model|Row)Mapper|ConversionService|Executor|ExecutorService|Transaction(?:Template|Operations)|Log|Logger|Encoder|Validator|MessageSource|Environment|Properties|Servlet(?:Request|Response|Context)|ApplicationContext|BeanFactory|Clock|Gson|Format|Formatter|Parser|Matcher|Pattern|Random|String|Lock|Tracer|^Template|TemplateEngine)$/;
/** Clients of databases and caches, whose methods are named for what they do. */
const STORE =
  /^(?:\w*(?:Jdbc|R2dbc|Mongo|Elasticsearch|Neo4j|Cassandra|Hibernate|SqlSession|JPAQuery|ChainWrapper)\w*|(?:Database|RestHighLevel)Client|EntityManager|DSLContext|Session(?:Factory)?|DataSource|Connection|\w*Statement|Db)$/;
const STORE_LIBRARY =
  /^(?:org\.(?:flowable|activiti|camunda|quartz|springframework\.data)|com\.(?:baomidou|mybatisflex))\./;
const CACHE = /Redis|Cache|Jedis|Bucket|HttpSession|(?:Value|Hash|List|Set)Operations/;
const FUNCTION = /^(?:Runnable|Callable|\w*(?:Supplier|Function|Consumer|Operator|Predicate))$/;
export const COLLECTION = /(?:Map|List|Set|Queue|Deque|Collection|^Atomic\w+|Adder)$/;

/** Libraries whose static helpers and plain objects are known to stay inside the process. */
const KNOWN_LIBRARY =
  /^(?:javax?|jakarta|lombok|reactor|kotlinx?|io\.github\.oshai|mu|org\.(?:springframework|apache|slf4j|mybatis|mapstruct|jooq|joda|json|jsoup|hibernate|elasticsearch\.(?:index|search))|cn\.(?:hutool|idev|dev33|afterturn)|com\.(?:google|fasterxml|alibaba\.(?:fastjson2?|excel|ttl)|baomidou|mybatisflex|querydsl|github\.(?:pagehelper|yulichang))|co\.elastic\.clients\.elasticsearch\._types|tools\.jackson|tk\.mybatis|io\.(?:swagger|jsonwebtoken|micrometer))\./;

const JDK_HELPER =
  /^(?:Math|System|Thread|Objects|Arrays|Collect(?:ions|ors)|Comparator|Optional|\w*Stream|TimeUnit|\w+(?:Exception|Error))$/;

/** What may be called on a plain object of a library that is not known. */
const ACCESSOR = /^(?:(?:get|is|set)[A-Z]\w*|toString|equals|hashCode|name|builder|build)$/;

/** Static helpers that leave their arguments as they are. */
export const LEAVES_ARGUMENTS =
  /^(?:(?:is|has|get|to|as|of|from|new|not|non|contains|equals?|compare|hash|size|join|format|require|check|assert|singleton|unmodifiable|empty|default|concat|completed|just|writeValue|stream)(?:[A-Z]|$)|ok$|body$|state$|\w+Of)/;
const COPY = /^(?:copy(?:Properties|Bean)?|toBean\w*|map|convert(?:Value)?)$/;

/** Methods of collections, streams, strings and query builders, for a receiver of unknown type. */
const HARMLESS =
  /^(?:(?:get|set|is|has|to|as|with|of|add|put|remove|contains|compare|equals|map|flatMap|find|or|and|order|group|if|select|like|in|not)(?:[A-Z]\w*|$)|stream|iterator|next|filter|collect|forEach|sort(?:ed)?|distinct|limit|skip|count|size|length|append|build|eq|ne|[gl][te]|between|equal|apply|accept|test|name|\w+Value|\w+Match|(?:starts|ends)With|trim|split|substring|replace\w*|format|join|matches|keySet|entrySet|values|plus\w*|minus\w*|subtract|multiply|divide|abs|negate|indexOf|compute\w*|merge|reduce|sum|m(?:in|ax)|peek|hashCode|createCriteria|printStackTrace|close|new)$/;

/** Functions of Kotlin's standard library that only compute, or run the lambda that they are given. */
export const KOTLIN_FUNCTION =
  /^(?:\w*(?:[lL]ist|[sS]et|[mM]ap|[aA]rray|[sS]equence|flow)Of(?:NotNull)?|empty[A-Z]\w+|build(?:List|Set|Map|String)|(?:require|check)(?:NotNull)?|error|with|run|runCatching|withContext|coroutineScope|lazy|repeat|m(?:in|ax)Of|copy|(?:first|last|single)(?:OrNull)?|(?:filter|map|sorted|associate|distinct|forEach|sum|joinTo|ifEmpty|ifBlank|coerce)\w*|any|all|none|take|fold|zip|chunked|flatten|reversed|(?:low|upp)ercase|await\w*)$/;

export function isScopeFunction(name: string): boolean {
  return /^(?:let|also|apply|run|use|takeIf|takeUnless)$/.test(name);
}

/** Names that promise to leave their receiver as it is. */
export function onlyLooks(name: string): boolean {
  return (
    /^(?:is|has|to|as|can|equals|compare)(?:[A-Z]|$)/.test(name) || actOfName(name) === "query"
  );
}

export function isResource(typeName: string): boolean {
  return RESOURCE.test(typeName) && !COMPUTES.test(typeName);
}

export function isStore({ name, qualifiedName }: JavaType): boolean {
  return STORE.test(name) || CACHE.test(name) || STORE_LIBRARY.test(qualifiedName);
}

/** A supertype from which a mapper, a repository or a service gets the usual methods of a table. */
export function isStoreParent({ name }: JavaType): boolean {
  return /Mapper|Repository|SpecificationExecutor|^(?:I?Service(?:Impl)?|Model)$/.test(name);
}

/** Whether it is a function, or a collection of functions. */
export function holdsFunction({ name, args }: JavaType): boolean {
  return FUNCTION.test(name) || args.some(holdsFunction);
}

/** A name with no package comes from java.lang, or from any import with a wildcard. */
export function isKnownLibrary(type: JavaType): boolean {
  // MyBatis Generator's builders of conditions, which are often made at build time.
  if (/Example(?:\.Criteria)?$/.test(type.qualifiedName)) return true;
  if (type.qualifiedName.includes(".")) return KNOWN_LIBRARY.test(type.qualifiedName);
  if (JDK_HELPER.test(type.name) || shapeOf(type).kind !== "unknown") return true;
  return type.scope.unit.imports.every(
    ({ name, wildcard, isStatic }) =>
      !wildcard ||
      KNOWN_LIBRARY.test(`${name}.`) ||
      classpathOf(type.scope).hasPackage(name) ||
      (isStatic && classpathOf(type.scope).findQualified(name, type.scope)),
  );
}

/** Whether a call on an object of this type, such as `add` or `setTime`, can change it. */
export function isMutable(type: JavaType): boolean {
  if (type.declaration) return type.declaration.kind !== "enum";
  return (
    COLLECTION.test(type.name) ||
    /^(?:\[\]|Object|Date|Calendar|StringBu\w+|Iterator|Entry|\w*Node|JSON\w+)$/.test(type.name)
  );
}

/** Whether it reaches into the objects that it is given, by reflection. */
export function isReflective(typeName: string): boolean {
  return /(?:Mapper|Copier|Field|Method|Reader|Patch|Accessor|Binder|^Bean\w+)$/.test(typeName);
}

/** The places of the source and of the target, if the call copies properties of the same name. */
export function copyOf(
  { name: owner, qualifiedName }: JavaType,
  name: string,
): [source: number, target: number] | undefined {
  if (!/Bean|PropertyUtils|(?:Model|Object)Mapper/.test(owner) || !COPY.test(name))
    return undefined;
  return qualifiedName.startsWith("org.apache.commons.") ? [1, 0] : [0, 1];
}

/** By the first verb of a name, so `selectForUpdate` reads. `getOrCreate` and `findAndModify` write. */
export function actOfName(name: string): "query" | "write" | "unknown" {
  const parts = words(name);
  const criteria = parts.findIndex((word) => word === "by" || word === "for");
  const head = criteria > 0 ? parts.slice(0, criteria) : parts;
  if (head.some((word, at) => WRITES.has(word) && /^(?:and|or)$/.test(head[at - 1] ?? ""))) {
    return "write";
  }
  const at = head.findIndex((word) => READS.has(word) || WRITES.has(word));
  const verb = head[at] ?? "";
  if (READS.has(verb)) return "query";
  // Further in, as in `generatePostPolicy`, most of these words are nouns.
  return at === 0 || /^(?:insert|update|delete|save|send|put|push)$/.test(verb)
    ? "write"
    : "unknown";
}

/** A call on a store that runs a procedure, a script or any SQL, even if it is named `query`. */
export function mayRunAnything(typeName: string, name: string): boolean {
  return (
    /^(?:call|eval|execute|sql|create(?:Native|SQL)Query)$|Procedure|^prepare(?:Call|Statement)/.test(
      name,
    ) ||
    (/Jdbc(?:Template|Operations)$/.test(typeName) && name.startsWith("query"))
  );
}

/** A call that only hands out or prepares the object whose next call does the work. */
export function prepares(name: string): boolean {
  return (
    /^(?:opsFor|bound\w+Ops|lambdaQuery|prepare|create\w*(?:Query|Statement|Criteria)$|close$)/.test(
      name,
    ) ||
    (name.startsWith("get") &&
      (RESOURCE.test(name) || /^get(?:Map|Lock|Queue|Topic|Atomic\w+)$/.test(name)))
  );
}

/** A call that fills in a query of JPA or JDBC, as `setParameter` and `setMaxResults` do. */
export function bindsQuery(typeName: string, name: string): boolean {
  return (
    /^(?:EntityManager|Session(?:Factory)?|DataSource|Connection|\w*Statement)$/.test(typeName) &&
    /^(?:set[A-Z]|add(?:Scalar|Entity)$|unwrap$)/.test(name)
  );
}

export function actOnStore(typeName: string, name: string): LibraryAct {
  const act = name === "getSet" ? "write" : actOfName(name);
  if (!CACHE.test(typeName)) return act;
  if (act === "query") return "cache-read";
  return /^(?:set|put|expire)/.test(name) ? "cache-put" : act;
}

export function actOnCollection(name: string): LibraryAct {
  // These fill a gap, as a cache does.
  if (name.endsWith("IfAbsent")) return "cache-put";
  return /^(?:add|put|set|remove|replace|retain|clear|merge|compute|offer|poll|push|pop|take|(?:in|de)crement|update|getAnd|compareAnd|sort(?!ed)|reverse$|shuffle$|fill$|append|insert|delete)/.test(
    name,
  )
    ? "write"
    : "memory-read";
}

/** A static call, or a call on a plain object. Undefined when it changes nothing that is stored. */
export function actOnValue(
  name: string,
  receiver: "known" | "untyped" | "foreign" | "foreign-class",
  typeName = "",
): LibraryAct | undefined {
  if (OUTSIDE_WRITE.test(name)) return "write";
  if (
    OPAQUE.test(name) ||
    GATEWAYS.some(([type, calls]) => type.test(typeName) && calls.test(name))
  )
    return "unknown";
  const isHarmless = {
    known: true,
    untyped: HARMLESS.test(name),
    foreign: ACCESSOR.test(name),
    "foreign-class": /^(?:builder|valueOf|values)$/.test(name),
  }[receiver];
  return isHarmless ? undefined : "unknown";
}

/** Whether a statement of SQL or JPQL only reads. A procedure may do anything. */
export function actOfSql(sql: string): "query" | "write" | "unknown" {
  const code = sql.replace(/'[^']*'|\/\*.*?\*\/|--[^\n]*|[#$]\{[^}]*\}|<\/?[a-z][^<>]*>/gis, " ");
  if (
    /\b(?:(?:insert|replace|merge)(?:\s+ignore)?\s+into|delete\s+from|(?<!for\s+)update\s+[^;]*?\sset|nextval|setval|next\s+value\s+for|select\s[^;]*?\sinto\s+(?!@)\w+|(?:create|drop|alter|truncate)\s+table(?<!show\s+create\s+table))\b/i.test(
      code,
    )
  ) {
    return "write";
  }
  // A select that does nothing but call a function is how a stored function is run.
  const called =
    /^\s*select\s+(?:\*\s+from\s+)?([\w.]+)\s*\([^()]*\)\s*(?:(?:as\s+)?\w+\s*)?(?:from\s+dual\s*)?;?\s*$/i.exec(
      code,
    )?.[1];
  if (called && !/^(?:now|database|version|found_rows|last_insert_id)$/i.test(called))
    return "unknown";
  if (/;\s*(?:call|exec)/i.test(code)) return "unknown";
  return /^[\s(]*(?:select|with|show|from|desc(?:ribe)?|explain)\b/i.test(code)
    ? "query"
    : "unknown";
}
