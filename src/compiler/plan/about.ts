import type { Api } from "../api/api.js";
import { clip, oneLine } from "../../base/line.js";

const LONGEST = 300;
/** What springdoc, springfox and FastAPI write when nobody has said anything. */
const PLACEHOLDER = /^(?:openapi definition|api documentation|fastapi|api|swagger|接口文档)$/i;

/** An API's title and the opening of its description, for a model that sees none of its tools. */
export function aboutApi(joined: Api): string | undefined {
  const named = Array.from(joined.named ?? [], ([name, api]) =>
    `${name} (${aboutOne(api)})`.replace(" ()", ""),
  );
  return [aboutOne(joined), ...named].filter(Boolean).join("; ") || undefined;
}

function aboutOne({ title = "", description = "" }: Api): string {
  const opening = description.split(/\n\s*\n/).find((paragraph) => !paragraph.startsWith("#"));
  const [name = "", text = ""] = [title, opening ?? ""].map(oneLine);
  const parts = text.includes(name) ? [text] : [name, text];
  const said = parts.filter((part) => part && !PLACEHOLDER.test(part)).join(": ");
  return clip(said, LONGEST);
}
