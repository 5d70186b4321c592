import { afterAll, expect, it } from "vitest";
import { readArguments } from "../../../src/commands/client/arguments.js";
import { workspace } from "../../support/project.js";

const space = workspace();
afterAll(() => space.remove());
const read = (flag: string): Promise<unknown> => readArguments(flag, () => {});

it.each(["utf8", "utf16le"] as const)(
  "reads a %s file with a byte order mark",
  async (encoding) => {
    const file = space.write("args.json", Buffer.from('\uFEFF{"city": "北京"}', encoding));
    expect(await read(`@${file}`)).toEqual({ city: "北京" });
  },
);

it("turns only the numbers that would be rounded into strings, and says so", async () => {
  const notes: string[] = [];
  const text = '{"a": [9007199254740993, 1.50, 1e3], "b": 0.12345678901234567890123, "c": "1"}';
  expect(await readArguments(text, ({ code }) => notes.push(code))).toEqual({
    a: ["9007199254740993", 1.5, 1000],
    b: "0.12345678901234567890123",
    c: "1",
  });
  expect(notes).toHaveLength(2);
});

it.each([
  ["{id: 1}", "not JSON"],
  ['{"id": 1,}', "not JSON"],
  ["", "not JSON"],
  ["[1]", "not an object"],
  ["@missing.json", "cannot be read"],
])("refuses %j", async (flag, message) => {
  await expect(read(flag)).rejects.toThrow(message);
});
