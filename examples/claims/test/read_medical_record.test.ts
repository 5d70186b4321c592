import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import type { Output } from "../src/generated/handlers/read_medical_record.js";
import { recognize } from "../src/records/ocr.js";
import { errorOf, useTestServer } from "../src/runtime/testing/index.js";
import definition from "../src/server.js";
import { ok, setVariable, tempFolder } from "./support.js";

const server = useTestServer(definition, { LOG_RESULTS: "1" });

const policyNo = "PA2024-100001";
const FILE = "record-20250210.png";
const PATH = resolve("data/records", policyNo, FILE);
const SAMPLE = readFileSync(PATH);

const read = (args: object) =>
  server.call("read_medical_record", { policyNo, file: FILE, ...args });

/** An empty folder for the policy's records. */
function policyFolder(): string {
  const folder = join(setVariable("RECORDS_DIR", tempFolder()), policyNo);
  mkdirSync(folder);
  return folder;
}

function withWidth(png: Buffer, width: number): Buffer {
  const copy = Buffer.from(png);
  copy.writeUInt32BE(width, 16);
  return copy;
}

// The reply names nobody, so the server has only the image to go by.
beforeEach(() => server.stub.reply(ok({ policyNo })));

it("really reads the ID number in the sample", async () => {
  const lines = await recognize("ocr/recognize.js", SAMPLE, new AbortController().signal);
  expect(lines[2]?.text).toBe("身份证号: 000000 19800101 0011");
});

it("gives each line and its confidence, less the ID number, and logs no phone number", async () => {
  const { lines } = (await read({})).structuredContent as Output;
  expect(lines.map(({ text }) => text)).toEqual([
    "示例医院门诊病历 (虚构)",
    "姓名: 张三",
    "身份证号: [redacted]",
    "电话: 10000000001",
    "就诊日期: 2025-02-10",
    "诊断: 非小细胞肺癌",
    "基因检测: KRM 阳性",
    "处方: 云杉替尼 80 mg 每日一次",
    "Sample record. All data is invented.",
  ]);
  expect(lines.filter(({ confidence }) => confidence < 80 || confidence > 100)).toEqual([]);

  const log = JSON.stringify(server.logs);
  expect(log).toContain("非小细胞肺癌");
  expect(log).not.toMatch(/19800101|10000000001/);
});

it("refuses a caller who may not read the policy", async () => {
  server.stub.reply({ status: 403, json: { code: 403, msg: "无权访问该保单" } });
  expect(errorOf(await read({}))).toMatchObject({ code: "FORBIDDEN" });
});

it.each([
  [{ policyNo: "PA2024-100002", file: `../${policyNo}/${FILE}` }, "NOT_FOUND"],
  [{ policyNo: "PA2024-100002", file: `..\\${policyNo}\\${FILE}` }, "NOT_FOUND"],
  [{ file: PATH }, "NOT_FOUND"],
  [{ policyNo: `PA2024-100002/../${policyNo}` }, "INVALID_ARGUMENTS"],
])("stays inside the policy's folder, given %j", async (args, code) => {
  expect(errorOf(await read(args))).toMatchObject({ code });
});

// Windows lets only administrators make a link to a file.
it.skipIf(process.platform === "win32")("follows no link", async () => {
  symlinkSync(PATH, join(policyFolder(), FILE));
  expect(errorOf(await read({}))).toMatchObject({ code: "NOT_FOUND", details: { files: [] } });
});

it.each([
  ["too many bytes", Buffer.concat([SAMPLE], 5 * 2 ** 20 + 1), "TOO_LARGE"],
  ["too many pixels", withWidth(SAMPLE, 40_000), "TOO_LARGE"],
  ["no image", Buffer.from("%PDF-1.7"), "REJECTED"],
  ["a damaged image", SAMPLE.subarray(0, 100), "INTERNAL"],
])("fails on a file with %s", async (_, content, code) => {
  writeFileSync(join(policyFolder(), FILE), content);
  expect(errorOf(await read({}))).toMatchObject({ code });
});

it("kills OCR that is still busy when the call ends", async () => {
  const program = join(tempFolder(), "busy.cjs");
  writeFileSync(
    program,
    "require('fs').writeFileSync(`${__filename}.pid`, `${process.pid}`); for (;;);",
  );
  const call = new AbortController();
  const reading = recognize(program, SAMPLE, call.signal);
  const patience = { timeout: 30_000 };
  const pid = await vi.waitFor(() => JSON.parse(readFileSync(`${program}.pid`, "utf8")), patience);

  call.abort(new Error("The deadline has passed"));
  await expect(reading).rejects.toThrow("The deadline has passed");
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), patience);
});
