// What calls do when their code is in a jar, as far as their names tell.

import { words } from "../../../base/case.js";
import type { Act } from "./step.js";

const set = (list: string): ReadonlySet<string> => new Set(list.split(" "));

const READS = set(
  "select find get query list page count exists exist search read fetch load retrieve stream scan has is contains " +
    "one single first key keys entry members entries range size aggregate download lookup view values sum paginate",
);
const WRITES = set(
  "insert save update delete del remove add create put set merge persist flush upsert replace modify edit " +
    "send publish push post patch upload write clear clean evict increment incr decrement decr expire offer poll pop " +
    "submit cancel start stop pause resume trigger schedule complete claim drop truncate store append sync reset",
);

/** Verbs that reach outside the process whatever they are called on, unlike `add` or `put`. */
const OUTSIDE_WRITE =
  /^(?:save|persist|upsert|upload|publish|commit|exec$|execute(?:Update|Batch|LargeUpdate)|send(?!Error|Redirect)|(?:do|http)?[pP]ost|createPost|transferTo|renameTo|login$|logout|kickout|invalidate$|(?:insert|update|delete|remove)(?:By|Batch)|deleteIfExists)/;
const FILE_WRITE = /^(?:write|del(?!eteOnExit)|move|copy|rename|clean|touch|append|forceDelete)/;

/** Types that stand for a database, a cache or another service. */
const RESOURCE =
  /(?:Template|Client|Operations|Connection|Statement|Session|EntityManager|Repository|Mapper|D[Aa][Oo]|Service|ServiceImpl|Sender|Producer|Publisher|Scheduler|Cache|Bucket|Jedis|DSLContext|ChainWrapper|^Db|^Model)$/;
/** Beans and types that only compute, although they are injected or are named like a resource. */
const COMPUTES =
  /(?:(?:Object|Json|Xml|Model|Row)Mapper|ConversionService|Executor|ExecutorService|Transaction(?:Template|Operations)|Log|Logger|Encoder|Validator|MessageSource|Environment|Properties|Servlet(?:Request|Response|Context)|ApplicationContext|BeanFactory|Clock|Gson|Format|Formatter|Parser|Matcher|Pattern|Random|String|Lock|Tracer|^Template|TemplateEngine)$/;
const CACHE = /Redis|Cache|Jedis|Bucket|(?:Value|Hash|List|Set)Operations/;
const COLLECTION = /(?:Map|List|Set|Queue|Deque|Collection|^Atomic\w+|Adder)$/;

/** Libraries whose static helpers and plain objects are known to stay inside the process. */
const KNOWN_LIBRARY =
  /^(?:javax?|jakarta|lombok|reactor|kotlinx?|io\.github\.oshai|mu|org\.(?:springframework|apache|slf4j|mybatis|mapstruct|jooq|joda|json|jsoup|hibernate|elasticsearch\.(?:index|search))|cn\.(?:hutool|idev|dev33|afterturn)|com\.(?:google|fasterxml|alibaba\.(?:fastjson2?|excel|ttl)|baomidou|mybatisflex|querydsl|github\.(?:pagehelper|yulichang))|co\.elastic\.clients\.elasticsearch\._types|tools\.jackson|tk\.mybatis|io\.(?:swagger|jsonwebtoken|micrometer))\./;

/** Methods of collections, streams, strings and query builders, for a receiver of unknown type. */
const HARMLESS =
  /^(?:(?:get|set|is|has|to|as|with|of|add|put|remove|contains|compare|equals|map|flatMap|find|or|and|order|group|if|select|like|in|not)(?:[A-Z]\w*|$)|stream|filter|collect|forEach|sort(?:ed)?|distinct|limit|skip|count|size|length|append|build|eq|ne|[gl][te]|between|equal|apply|accept|test|name|\w+Value|\w+Match|(?:starts|ends)With|trim|split|substring|replace\w*|format|join|matches|keySet|entrySet|values|plus\w*|minus\w*|subtract|multiply|divide|abs|negate|indexOf|compute\w*|merge|reduce|sum|m(?:in|ax)|peek|hashCode|createCriteria|printStackTrace|close|new)$/;

/** Functions of Kotlin's standard library that only compute, or run the lambda that they are given. */
const KOTLIN_FUNCTION =
  /^(?:\w*(?:[lL]ist|[sS]et|[mM]ap|[aA]rray|[sS]equence|flow)Of(?:NotNull)?|empty[A-Z]\w+|build(?:List|Set|Map|String)|(?:require|check)(?:NotNull)?|error|with|run|runCatching|withContext|coroutineScope|lazy|repeat|m(?:in|ax)Of|copy|(?:first|last|single)(?:OrNull)?|(?:filter|map|sorted|associate|distinct|forEach|sum|joinTo|ifEmpty|ifBlank|coerce)\w*|any|all|none|take|fold|zip|chunked|flatten|reversed|(?:low|upp)ercase|await\w*)$/;

export function isKotlinFunction(name: string): boolean {
  return KOTLIN_FUNCTION.test(name);
}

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

export function onlyComputes(typeName: string): boolean {
  return COMPUTES.test(typeName);
}

/** A name with no package comes from java.lang or from an import with a wildcard. */
export function isKnownLibrary(qualifiedName: string): boolean {
  return !qualifiedName.includes(".") || KNOWN_LIBRARY.test(qualifiedName);
}

export function isCollection(typeName: string): boolean {
  return COLLECTION.test(typeName);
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

export function actOnResource(typeName: string, name: string): Act {
  const act = actOfName(name);
  if (!CACHE.test(typeName)) return act;
  if (act === "query") return "cache-read";
  return /^(?:set|put|expire)/.test(name) ? "cache-put" : act;
}

export function actOnCollection(name: string): Act {
  // These fill a gap, as a cache does.
  if (name.endsWith("IfAbsent")) return "cache-put";
  return /^(?:add|put|set|remove|replace|retain|clear|merge|compute|offer|poll|push|pop|take|(?:in|de)crement|update|getAnd|compareAnd)/.test(
    name,
  )
    ? "write"
    : "memory-read";
}

/** A static call, or a call on a plain object. Undefined when it changes nothing that is stored. */
export function actOnValue(qualifiedName: string | undefined, name: string): Act | undefined {
  if (OUTSIDE_WRITE.test(name)) return "write";
  if (qualifiedName === undefined) return HARMLESS.test(name) ? undefined : "unknown";
  if (/(?:^|\.)File(?:s|Utils?)?$/.test(qualifiedName) && FILE_WRITE.test(name)) return "unknown";
  if (/Http(?:Util|Request)s?$/.test(qualifiedName) && /^(?:execute|put|delete)/.test(name)) {
    return "unknown";
  }
  return isKnownLibrary(qualifiedName) || HARMLESS.test(name) ? undefined : "unknown";
}

/** Whether a statement of SQL or JPQL only reads. A procedure may do anything. */
export function actOfSql(sql: string): "query" | "write" | "unknown" {
  const code = sql.replace(/'[^']*'|\/\*.*?\*\/|--[^\n]*|[#$]\{[^}]*\}|<\/?[a-z][^<>]*>/gis, " ");
  if (
    /\b(?:(?:insert|replace|merge)(?:\s+ignore)?\s+into|delete\s+from|(?<!for\s+)update\s+[^;]*?\sset|nextval|(?:create|drop|alter|truncate)\s+table(?<!show\s+create\s+table))\b/i.test(
      code,
    )
  ) {
    return "write";
  }
  return /^[\s(]*(?:select|with|show|from|desc(?:ribe)?|explain)\b/i.test(code)
    ? "query"
    : "unknown";
}
