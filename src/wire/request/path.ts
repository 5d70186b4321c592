import { type Fields, presentItems } from "../../base/fields.js";
import { memoize } from "../../base/lazy.js";
import type { Operation, Parameter } from "../../contract/operation.js";
import { refusal, valueOf } from "./arguments.js";
import { encodeComponent, encodeLiteral, encodeSegmentKeepingReserved } from "./percent.js";
import { expand } from "./styles.js";
import { plainText } from "./text.js";

type Template = Pick<Operation, "path" | "parameters">;

interface Variable {
  parameter: Parameter;
  /** It stands inside an OData string literal, as in `/Ports('{Name}')`. */
  isQuoted: boolean;
}

/** An operation's path, as encoded text and the variables that stand between. */
const piecesOf = memoize(({ path, parameters = [] }: Template): (string | Variable)[] =>
  path
    .replace(/#.*/s, "")
    .replace(/^(?!\/)/, "/")
    // Splitting on a group leaves the names at the odd positions.
    .split(/\{([^{}]+)\}/)
    .map((piece, index, pieces) => {
      if (index % 2 === 0) return encodeLiteral(piece);
      const declared = parameters.find((each) => each.in === "path" && each.name === piece);
      const quotes = (side: string[]): number => side.join("").split(/'|%27/).length - 1;
      return {
        parameter: declared ?? { name: piece, in: "path" },
        isQuoted: quotes(pieces.slice(0, index)) % 2 === 1 && quotes(pieces.slice(index)) > 0,
      };
    }),
);

export function fillPath(operation: Template, wire: Fields): string {
  return piecesOf(operation)
    .map((piece) => (typeof piece === "string" ? piece : fill(piece, wire)))
    .join("");
}

function fill({ parameter, isQuoted }: Variable, wire: Fields): string {
  const value = valueOf(parameter, wire);
  // A literal writes a quote twice, and no value of it can be taken for a dot segment.
  if (isQuoted && typeof value === "string") return encodeComponent(value.replaceAll("'", "''"));
  if (parameter.style !== "segments" || value == null) return segment(parameter, value);

  const text = Array.isArray(value)
    ? presentItems(value).map(plainText).join("/")
    : plainText(value);
  const pieces = text.replace(/^\/|\/$/g, "").split("/");
  // A closing slash names a folder.
  return (
    pieces.map((piece) => segment(parameter, piece)).join("/") + (text.endsWith("/") ? "/" : "")
  );
}

function segment(parameter: Parameter, value: unknown): string {
  const encode = parameter.allowReserved ? encodeSegmentKeepingReserved : encodeComponent;
  const text = value == null ? "" : expand(parameter.name, value, parameter, encode);
  if (value == null || [text, plainText(value)].some((form) => /^\.{0,2}$/.test(form))) {
    throw refusal(parameter, 'is part of the path, so it cannot be empty, "." or ".."');
  }
  return text;
}
