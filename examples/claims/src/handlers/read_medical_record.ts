import type { Handler } from "../generated/handlers/read_medical_record.js";
import { hideIdNumbers } from "../records/id-numbers.js";
import { recognize } from "../records/ocr.js";
import { readScan } from "../records/scan.js";

const handler: Handler = async ({ policyNo, file }, { api, projectFile, signal }) => {
  // Whoever may read the policy may read its records, and the service decides who that is.
  await api["GET /policies/{policyNo}"]({ policyNo });

  const records = projectFile(process.env.RECORDS_DIR || "data/records");
  const image = await readScan(records, policyNo, file);
  const lines = await recognize(projectFile("ocr/recognize.js"), image, signal);

  // All lines at once, because a number may wrap.
  const texts = hideIdNumbers(lines.map(({ text }) => text).join("\n")).split("\n");
  return {
    file,
    lines: lines.map(({ confidence }, index) => ({
      line: index + 1,
      text: texts[index] ?? "",
      confidence,
    })),
  };
};

export default handler;
