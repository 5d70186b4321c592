import { type Application, classesOf } from "../application.js";
import { withoutComments } from "../java/text.js";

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

const libraries = new WeakMap<Application, JsonLibrary>();

export function jsonLibraryOf(application: Application): JsonLibrary {
  const library = libraries.get(application) ?? readJsonLibrary(application);
  libraries.set(application, library);
  return library;
}

function readJsonLibrary(application: Application): JsonLibrary {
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
}
