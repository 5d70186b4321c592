import Builder from "fast-xml-builder";
import { ToolError } from "../../base/errors.js";
import { isFields, own, presentItems } from "../../base/fields.js";
import type { XmlNode, XmlShape } from "../../contract/operation.js";
import { scalarText } from "./text.js";

/** A node as the builder takes it: its children under its name, and its attributes under `:@`. */
type Ordered = Record<string, unknown>;

interface Parent {
  attributes: Record<string, string>;
  children: Ordered[];
}

const INSTANCE = "http://www.w3.org/2001/XMLSchema-instance";
const UNWRITABLE = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** A parser turns a carriage return into a line feed, and any line break in an attribute into a space. */
const escaping = (special: RegExp) => (_name: string, value: unknown) => {
  const named: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return String(value).replace(special, (each) => named[each] ?? `&#${each.charCodeAt(0)};`);
};

const builder = new Builder({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  cdataPropName: "#cdata",
  processEntities: false,
  tagValueProcessor: escaping(/[&<>\r]/g),
  attributeValueProcessor: escaping(/[&<>\r\n\t]/g),
  sanitizeName: refuseName,
});

/** Writes a value as its schema's `xml` objects say: https://spec.openapis.org/oas/v3.2.0#xml-object */
export function writeXml({ root, types }: XmlShape, document: unknown): string {
  const add = (parent: Parent, node: XmlNode, key: string, value: unknown): void => {
    const name = node.name ?? key;
    if (value === undefined || (value === null && node.as !== undefined)) return;
    if (node.as === "attribute") {
      Object.assign(parent.attributes, declaration(name, node), { [name]: textOf(value) });
    } else if (node.as === "text") {
      parent.children.push({ "#text": textOf(value) });
    } else if (node.as === "cdata") {
      parent.children.push({ "#cdata": [{ "#text": textOf(value) }] });
    } else if (Array.isArray(value) && !node.items) {
      for (const item of value) add(parent, node, key, item);
    } else if (node.as === "none") {
      fill(parent, node, name, value);
    } else {
      // The builder would take these for its own text, comments or instructions.
      if (/^[#?:]/.test(name)) refuseName(name);
      const element: Parent = { attributes: declaration(name, node), children: [] };
      fill(element, node, name, value);
      parent.children.push({ [name]: element.children, ":@": element.attributes });
    }
  };

  const fill = (element: Parent, node: XmlNode, name: string, value: unknown): void => {
    if (value === null) {
      Object.assign(element.attributes, { "xmlns:xsi": INSTANCE, "xsi:nil": "true" });
    } else if (Array.isArray(value)) {
      for (const item of value) add(element, node.items ?? {}, name, item);
    } else if (isFields(value)) {
      const fields =
        (typeof node.fields === "string" ? own(types, node.fields) : node.fields) ?? {};
      // An XML Schema sequence demands its order, whatever order the arguments came in.
      for (const key of new Set([...Object.keys(fields), ...Object.keys(value)]))
        add(element, own(fields, key) ?? fields["*"] ?? {}, key, own(value, key));
    } else {
      element.children.push({ "#text": textOf(value) });
    }
  };

  const top: Parent = { attributes: {}, children: [] };
  add(top, root, "", document);
  return builder.build(top.children);
}

function declaration(name: string, { namespace }: XmlNode): Record<string, string> {
  if (namespace === undefined) return {};
  return { [name.includes(":") ? `xmlns:${name.split(":")[0]}` : "xmlns"]: namespace };
}

/** A list inside an attribute or a text is separated by spaces, as in XML Schema. */
function textOf(value: unknown): string {
  const text = presentItems([value].flat()).map(scalarText).join(" ");
  const code = UNWRITABLE.exec(text)?.[0].charCodeAt(0).toString(16).padStart(4, "0");
  if (code === undefined) return text;
  throw new ToolError(
    "INVALID_ARGUMENTS",
    `This request is XML, which cannot hold the character U+${code.toUpperCase()}.`,
  );
}

function refuseName(name: string): never {
  throw new ToolError(
    "INVALID_ARGUMENTS",
    `This request is XML, where ${JSON.stringify(name)} cannot name an element.`,
  );
}
