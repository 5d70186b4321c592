export type MediaKind = "json" | "form" | "multipart" | "text" | "binary";

export function mediaKind(mediaType: string): MediaKind {
  const essence = essenceOf(mediaType);
  if (/[/+]json$/.test(essence)) return "json";
  if (essence === "application/x-www-form-urlencoded") return "form";
  if (essence.startsWith("multipart/")) return "multipart";
  const isText = /^text\/|[/+-](xml|yaml|graphql|javascript|sql|ndjson|jsonl|json-seq)$/.test(
    essence,
  );
  return isText ? "text" : "binary";
}

/** The type and subtype, without parameters. */
export function essenceOf(mediaType: string): string {
  return (mediaType.split(";")[0] ?? "").trim().toLowerCase();
}
