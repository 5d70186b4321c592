import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { spawn } from "@lydell/node-pty";
import { expect, onTestFinished, vi } from "vitest";
import { REPO, type RunOptions } from "../../support/project.js";

export const [ENTER, DOWN, SPACE, CTRL_C] = ["\r", "\u001b[B", " ", "\u0003"];

export interface Terminal {
  /** Waits for text that has not been waited for yet, and then types. */
  answer(text: string, ...keys: string[]): Promise<void>;
  /** All that was shown, without its colours. */
  screen(): string;
  exited: Promise<number>;
}

/** Runs the built command line in a real pseudo-terminal. */
export function inTerminal(args: string[], { cwd, env }: RunOptions): Terminal {
  const child = spawn(process.execPath, [join(REPO, "bin", "mcpkiln.js"), ...args], {
    cwd,
    cols: 500,
    rows: 50,
    env: { ...process.env, ...env },
  });
  let [output, seen, isRunning] = ["", 0, true];
  child.onData((data) => (output += data));
  const exited = new Promise<number>((resolve) => {
    child.onExit(({ exitCode, signal }) => {
      isRunning = false;
      resolve(signal ? 128 + signal : exitCode);
    });
  });
  onTestFinished(() => {
    if (isRunning) child.kill();
  });
  const screen = (): string => stripVTControlCharacters(output).replaceAll("\r", "");
  return {
    async answer(text, ...keys) {
      await vi.waitFor(() => expect(screen().slice(seen)).toContain(text), { timeout: 60_000 });
      seen = screen().indexOf(text, seen) + text.length;
      child.write(keys.join(""));
    },
    screen,
    exited,
  };
}
