// Reads an image on stdin and prints its lines as JSON. It is a program of its own because
// tesseract.js cannot be stopped while it starts, and a crash in its worker ends the whole process.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import Tesseract from "tesseract.js";

const require = createRequire(import.meta.url);
const CHINESE = require.resolve("@tesseract.js-data/chi_sim/4.0.0_best_int/chi_sim.traineddata.gz");
const ENGLISH = require.resolve("@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz");
const { LSTM_ONLY } = Tesseract.OEM;

// With a local `langPath` nothing is downloaded. It names one folder, so English is added after.
const worker = await Tesseract.createWorker("chi_sim", LSTM_ONLY, {
  langPath: dirname(CHINESE),
  cacheMethod: "none",
});
await worker.FS("writeFile", ["eng.traineddata", gunzipSync(readFileSync(ENGLISH))]);
await worker.reinitialize("chi_sim", LSTM_ONLY, "tessedit_load_sublangs eng");
// Otherwise Chinese comes out with a space after each character.
await worker.setParameters({ preserve_interword_spaces: "1" });

const { data } = await worker.recognize(await buffer(process.stdin), {}, { blocks: true });
await worker.terminate();

const lines = (data.blocks ?? [])
  .flatMap((block) => block.paragraphs)
  .flatMap((paragraph) => paragraph.lines)
  .map(({ text, confidence }) => ({ text: text.trim(), confidence: Math.round(confidence) }));
process.stdout.write(JSON.stringify(lines));
