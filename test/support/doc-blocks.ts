import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPO } from "./project.js";

export interface Block {
  language: string;
  /** From `title="..."` on the fence: the file that the block is. */
  title: string | undefined;
  /** The fence says `run`: the manual's suite runs it in a shell. */
  isRun: boolean;
  text: string;
}

/** The fenced code of a page, given by its path in the repository. */
export function blocksOf(page: string): Block[] {
  const fences = readFileSync(join(REPO, page), "utf8").matchAll(
    /^```(\w*)(?: title="(.+)"|( run))?\n([^]*?)^```$/gm,
  );
  return [...fences].map(([, language = "", title, run, text = ""]) => ({
    language,
    title,
    isRun: run !== undefined,
    text,
  }));
}
