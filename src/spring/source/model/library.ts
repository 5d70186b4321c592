import { wordSet } from "../../../base/case.js";
import type { JsonObject } from "../../../base/json.js";
import {
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  typeArgumentOf,
} from "./types.js";

/** What a type is on the wire. */
export type TypeShape =
  | { kind: "scalar"; schema: JsonObject }
  | { kind: "list"; element: JavaType }
  | { kind: "map"; value: JavaType }
  | { kind: "enum" | "bean"; type: DeclaredType }
  | { kind: "date" | "bytes" | "file" | "void" | "any" | "unknown" };

const LIBRARY_PACKAGE =
  /^(?:javax?|jakarta|kotlinx?|reactor|tools\.jackson|cn\.hutool|net\.sf|io\.(?:reactivex|swagger)|org\.(?:springframework(?!\.samples)|springdoc|joda|json|bson|reactivestreams|apache)|com\.(?:fasterxml|alibaba|google|baomidou))\./;

const SCALARS: [ReadonlySet<string>, JsonObject][] = [
  [
    wordSet(
      "String CharSequence StringBuilder StringBuffer ObjectId Locale Currency ZoneId ZoneOffset TimeZone Charset Class Pattern InetAddress URI URL MonthDay HttpStatus HttpMethod MediaType",
    ),
    { type: "string" },
  ],
  [wordSet("char Character"), { type: "string", minLength: 1, maxLength: 1 }],
  [wordSet("UUID"), { type: "string", format: "uuid" }],
  [wordSet("Duration Period"), { type: "string", format: "duration" }],
  [wordSet("YearMonth"), { type: "string", pattern: "^\\d{4}-\\d{2}$" }],
  [
    wordSet("DayOfWeek"),
    {
      type: "string",
      enum: [...wordSet("MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY")],
    },
  ],
  [wordSet("boolean Boolean AtomicBoolean"), { type: "boolean" }],
  [
    wordSet("int Integer short Short byte Byte AtomicInteger OptionalInt Year"),
    { type: "integer", format: "int32" },
  ],
  [wordSet("long Long AtomicLong OptionalLong BigInteger"), { type: "integer", format: "int64" }],
  [wordSet("float Float"), { type: "number", format: "float" }],
  [wordSet("double Double OptionalDouble"), { type: "number", format: "double" }],
  [wordSet("BigDecimal"), { type: "number", format: "decimal" }],
  [wordSet("Number"), { type: "number" }],
  // What a generic `ID extends Serializable` comes down to.
  [wordSet("Serializable"), { type: ["string", "integer"] }],
];

const WRAPPERS =
  wordSet(`Optional ResponseEntity HttpEntity RequestEntity Mono Single Maybe Callable Deferred Future CompletableFuture
  CompletionStage ListenableFuture DeferredResult WebAsyncTask AtomicReference JsonNullable EntityModel ServerSentEvent`);
const LISTS =
  wordSet(`[] List ArrayList LinkedList CopyOnWriteArrayList Vector Collection Iterable Iterator Set HashSet LinkedHashSet
  TreeSet SortedSet EnumSet Queue Deque Stream Sequence Flux Flow Flowable Observable Publisher ImmutableList ImmutableSet JSONArray JsonArray ArrayNode`);
const MAPS =
  wordSet(`Map HashMap LinkedHashMap TreeMap SortedMap EnumMap ConcurrentMap ConcurrentHashMap Hashtable Properties
  ImmutableMap JSONObject JsonObject ObjectNode ModelMap Dict Tree`);
const SIMPLE_KINDS = [
  [
    "date",
    wordSet(
      "Date Timestamp Time Calendar LocalDate LocalTime LocalDateTime OffsetDateTime OffsetTime ZonedDateTime Instant DateTime",
    ),
  ],
  [
    "file",
    wordSet(`MultipartFile CommonsMultipartFile Part FilePart Resource InputStreamResource ByteArrayResource FileSystemResource
    UrlResource InputStream StreamingResponseBody DataBuffer`),
  ],
  ["void", wordSet("void Void")],
  ["any", wordSet("Object JsonNode JsonElement JSON MappingJacksonValue")],
] as const;

/** The simple name of a JDK or well-known library class. A company's own `Date` has none. */
export function libraryName(type: JavaType): string {
  const known =
    !type.qualifiedName.includes(".") ||
    LIBRARY_PACKAGE.test(type.qualifiedName) ||
    type.name === "JsonNullable";
  return known && !type.declaration ? type.name : "";
}

/** Takes off `Optional`, `ResponseEntity`, `Mono` and the like, which leave no trace in JSON. */
export function unwrapType(type: JavaType): JavaType {
  return WRAPPERS.has(libraryName(type)) ? unwrapType(typeArgumentOf(type)) : type;
}

export function isPrimitiveType(type: JavaType): boolean {
  return /^(?:boolean|byte|short|int|long|float|double|char)$/.test(type.name);
}

export function shapeOf(wrapped: JavaType): TypeShape {
  const type = unwrapType(wrapped);
  if (isDeclared(type)) {
    if (type.declaration.kind === "enum") return { kind: "enum", type };
    const inherited = hierarchy(type).map(containerShape).find(Boolean);
    return inherited ?? { kind: "bean", type };
  }
  const name = libraryName(type);
  if (name === "[]" && typeArgumentOf(type).name === "byte") return { kind: "bytes" };
  const scalar = SCALARS.find(([members]) => members.has(name));
  if (scalar) return { kind: "scalar", schema: { ...scalar[1] } };
  return (
    containerShape(type) ?? {
      kind: SIMPLE_KINDS.find(([, members]) => members.has(name))?.[0] ?? "unknown",
    }
  );
}

function containerShape(type: JavaType): TypeShape | undefined {
  const name = libraryName(type);
  if (LISTS.has(name)) return { kind: "list", element: typeArgumentOf(type) };
  if (MAPS.has(name)) return { kind: "map", value: typeArgumentOf(type, 1) };
  if (!name.endsWith("MultiValueMap")) return undefined;
  return {
    kind: "map",
    value: { ...type, name: "List", qualifiedName: "List", args: [typeArgumentOf(type, 1)] },
  };
}
