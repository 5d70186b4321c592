import { isDeepStrictEqual } from "node:util";
import { memoize } from "../../../base/lazy.js";
import { type Application, bootVersionOf, classesOf } from "../application.js";
import { withoutComments } from "../java/text.js";
import { locationOf } from "../model/classpath.js";
import type { JavaClass } from "../syntax.js";

/** What differs between Jackson's versions and settings. `test:binding` checks these on real services. */
export interface JacksonRules {
  major: 2 | 3;
  /** The field `pId` keeps its name, although its getter is `getPId`. */
  keepsFieldCase: boolean;
  readsEnumsByText: boolean;
  writesEnumsByText: boolean;
  /** A creator's primitive parameter cannot be left out. */
  demandsPrimitives: boolean;
  /** A collection or a map that has only a getter is filled through it. */
  fillsThroughGetters: boolean;
  setsFinalFields: boolean;
  sortsProperties: boolean;
  unwrapsRoot: boolean;
  wrapsRoot: boolean;
  /** A setting under `spring.jackson`, or under `spring.jackson2` where Boot 4 runs Jackson 2. */
  setting(...names: string[]): string | undefined;
}

export const jacksonRulesOf = memoize((application: Application): JacksonRules => {
  if ((bootVersionOf(application)?.major ?? 3) < 4) return rulesFor(2, application);
  const preferred = application.settings.get(
    "spring.http.converters.preferred-json-mapper",
    "spring.http.codecs.preferred-json-mapper",
  );
  return preferred === "jackson2"
    ? rulesFor(2, application, "spring.jackson2")
    : rulesFor(3, application);
});

/**
 * Reads something of a class by the application's rules. Where Boot's version is not known,
 * it warns if the other Jackson would read it otherwise.
 */
export function byJacksonRules<T>(
  type: JavaClass,
  application: Application,
  read: (rules: JacksonRules) => T,
  essence: (result: T) => unknown = (result) => result,
): T {
  const result = read(jacksonRulesOf(application));
  if (bootVersionOf(application) || !type.unit.file.module) return result;
  if (!isDeepStrictEqual(essence(result), essence(read(rulesFor(3, application))))) {
    application.classpath.warn({
      code: "java-boot-version",
      message: `The build does not show Spring Boot's version, and Boot 4 reads ${type.name} otherwise than Boot 3. Boot 3's rules are used, so on Boot 4 a value may be lost.`,
      fix: "State the version: a spring-boot.version property in pom.xml, or springBootVersion in gradle.properties.",
      location: locationOf(type),
    });
  }
  return result;
}

function rulesFor(major: 2 | 3, { settings }: Application, root = "spring.jackson"): JacksonRules {
  const setting = (...names: string[]): string | undefined =>
    settings.get(...names.map((name) => `${root}.${name}`));
  const flag = (usual: boolean, ...names: string[]): boolean => {
    const value = setting(...names);
    return value === undefined ? usual : /^(?:true|on|yes|1)$/i.test(value);
  };
  const isNew = major === 3 && !flag(false, "use-jackson2-defaults");
  return {
    major,
    keepsFieldCase: major === 3 && flag(isNew, "mapper.fix-field-name-upper-case-prefix"),
    readsEnumsByText: flag(
      isNew,
      `${major === 3 ? "datatype.enum" : "deserialization"}.read-enums-using-to-string`,
    ),
    writesEnumsByText: flag(
      isNew,
      `${major === 3 ? "datatype.enum" : "serialization"}.write-enums-using-to-string`,
    ),
    demandsPrimitives: flag(isNew, "deserialization.fail-on-null-for-primitives"),
    fillsThroughGetters: flag(!isNew, "mapper.use-getters-as-setters"),
    setsFinalFields: flag(!isNew, "mapper.allow-final-fields-as-mutators"),
    sortsProperties: flag(isNew, "mapper.sort-properties-alphabetically"),
    unwrapsRoot: flag(false, "deserialization.unwrap-root-value"),
    wrapsRoot: flag(false, "serialization.wrap-root-value"),
    setting,
  };
}

/** What reads and writes an application's JSON bodies. */
export interface JsonLibrary {
  name: "jackson" | "fastjson" | "fastjson2" | "gson";
  /** A converter that is added after Boot's own, where it counts only if Jackson has been excluded. */
  standby?: JsonLibrary["name"];
}

const CONVERTER = /\b(FastJson|Gson)HttpMessageConverter\w*\(/;
const SERVES_MVC = /(?:configure|extend)MessageConverters|@Bean\b[^{]*HttpMessageConverters?\b/;
const SERVES_CLIENT = /\b(?:RestTemplate|RestClient|feign)\b/i;
const COMES_FIRST =
  /@Bean\b[^{]*HttpMessageConverters?\b|\.(?:add\(\s*0\s*,|addFirst\(|clear\(|remove\w*\(|set\(\s*\w+\s*,)/;
const REPLACES_BOOT = /^\s*@EnableWebMvc\b|(?:extends|:) WebMvcConfigurationSupport\b/m;

export const jsonLibraryOf = memoize((application: Application): JsonLibrary => {
  const preferred = application.settings.get(
    "spring.mvc.converters.preferred-json-mapper",
    "spring.http.converters.preferred-json-mapper",
  );
  if (preferred === "gson") return { name: "gson" };

  const code = classesOf(application, CONVERTER)
    .map(({ unit }) => withoutComments(unit.file.text))
    .filter((text) => CONVERTER.test(text) && SERVES_MVC.test(text))
    .find((text) => text.includes("WebMvcConfigur") || !SERVES_CLIENT.test(text));
  if (code === undefined) return { name: "jackson" };

  const fastjson = code.includes("fastjson2") ? "fastjson2" : "fastjson";
  const name = CONVERTER.exec(code)?.[1] === "Gson" ? "gson" : fastjson;
  const isAlone =
    code.includes("configureMessageConverters") && classesOf(application, REPLACES_BOOT).length > 0;
  return isAlone || COMES_FIRST.test(code) ? { name } : { name: "jackson", standby: name };
});
