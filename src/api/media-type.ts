import {
  essenceOf,
  isFormType,
  isJsonType,
  isMultipartType,
} from "../runtime/upstream/media-type.js";

export { essenceOf };

export type MediaKind = "json" | "form" | "multipart" | "text" | "binary";

const TEXT = /^text\/|[/+-](xml|yaml|graphql|javascript|sql|ndjson|jsonl|json-seq)$/;

export function mediaKind(mediaType: string): MediaKind {
  if (isJsonType(mediaType)) return "json";
  if (isFormType(mediaType)) return "form";
  if (isMultipartType(mediaType)) return "multipart";
  return TEXT.test(essenceOf(mediaType)) ? "text" : "binary";
}
