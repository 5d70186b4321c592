import { expect, it } from "vitest";
import { addToList, setKey } from "../../../src/compiler/manifest/edit/key.js";

const HIDE = [["tools", "a", "args", "x"], { hidden: true }, "why"] as const;

it.each([
  [
    "a short entry",
    "tools:\n  a: GET /a # mine\n",
    "tools:\n  a: # mine\n    operation: GET /a\n    args:\n      # why\n      x: { hidden: true }\n",
  ],
  [
    "a flow entry",
    "tools:\n  a: { operation: a } # mine\n",
    "tools:\n  # why\n  a: { operation: a, args: { x: { hidden: true } } } # mine\n",
  ],
  [
    "an argument that has settings",
    "tools:\n  a:\n    args:\n      x:\n        title: X # mine\n",
    "tools:\n  a:\n    args:\n      # why\n      x:\n        title: X # mine\n        hidden: true\n",
  ],
  [
    "a file with a BOM and CRLF",
    "\uFEFFtools:\r\n  a:\r\n    args:\r\n",
    "\uFEFFtools:\r\n  a:\r\n    args:\r\n      # why\r\n      x: { hidden: true }\r\n",
  ],
])("sets a key in %s", (_, before, after) => {
  expect(setKey(before, [...HIDE[0]], HIDE[1], HIDE[2])).toBe(after);
});

it("replaces a value, and keeps the comment on its line", () => {
  const before = "api:\n  envelope:\n    success: [200] # mine\n";
  expect(setKey(before, ["api", "envelope"], { success: [0] })).toBe(before.replace("200", "0"));
});

it.each([
  ["name: a\n", "name: a\n\nredact:\n  # why\n  everywhere: [ phone ]\n"],
  ["redact:\n  everywhere: [mrn]\n", 'redact:\n  # why\n  everywhere: [mrn, "phone"]\n'],
  ["redact:\n  everywhere:\n  - mrn\n", "redact:\n  everywhere:\n  - mrn\n  # why\n  - phone\n"],
  ["redact: { everywhere: [phone] }\n", "redact: { everywhere: [phone] }\n"],
])("adds to the list in %j", (before, after) => {
  expect(addToList(before, ["redact", "everywhere"], "phone", "why")).toBe(after);
});
