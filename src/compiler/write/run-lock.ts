import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fail } from "../diagnostics/diagnostic.js";
import { errorCode, failToWrite, hashContent, assertWritable, STATE_FOLDER } from "./disk.js";

const CLAIM = /^run-([\da-f]+)-(\d+)-/;
const HOST = hashContent(hostname() + pidNamespace()).slice(0, 8);
const HEARTBEAT_MS = 2000;
/** For a holder that cannot be asked after: one on another machine, or whose id was reused. */
const SILENCE_MS = 30_000;

/**
 * Runs `work` while no other run does so in this project. Each run files a claim under a name of
 * its own and goes ahead if it then sees no other, so clearing a dead run's claim races with nobody.
 * The claim names its process, which spares the run after a kill from waiting for a timeout.
 * `work` should call `assertHeld` just before it writes.
 */
export async function withRunLock<T>(
  root: string,
  work: (assertHeld: () => void) => T | Promise<T>,
  onWait?: () => void,
): Promise<T> {
  assertWritable(root, STATE_FOLDER);
  const folder = join(root, STATE_FOLDER);
  const name = `run-${HOST}-${process.pid}-${randomUUID()}`;
  const claim = join(folder, name);
  const heartbeat = setInterval(() => {
    fs.utimes(claim, new Date(), new Date(), () => {});
  }, HEARTBEAT_MS).unref();
  try {
    for (let attempt = 0; !tryClaim(folder, name); attempt++) {
      if (attempt === 10) onWait?.();
      await sleep(20 + Math.random() * 80);
    }
    return await work(() => {
      if (fs.existsSync(claim)) return fs.utimesSync(claim, new Date(), new Date());
      fail({
        code: "run-overtaken",
        message: "Another run took over while this one was paused. Nothing was written.",
        fix: "Run the command again.",
      });
    });
  } finally {
    clearInterval(heartbeat);
    await release(folder, name);
  }
}

function tryClaim(folder: string, name: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(join(folder, name), "", { flag: "wx" });
    const others = fs.readdirSync(folder).filter((other) => other !== name && CLAIM.test(other));
    const dead = others.filter((other) => !isLive(folder, other));
    for (const other of dead) fs.rmSync(join(folder, other), { force: true });
    if (dead.length === others.length) return true;
    fs.rmSync(join(folder, name), { force: true });
    return false;
  } catch (error) {
    // A run that was finishing has just removed the folder.
    if (errorCode(error) === "ENOENT" && fs.existsSync(dirname(folder))) return false;
    return failToWrite(STATE_FOLDER, error);
  }
}

/** A claim that cannot be removed expires, and the folder stays while it holds anything else. */
async function release(folder: string, name: string): Promise<void> {
  await fs.promises.rm(join(folder, name), { force: true }).catch(() => {});
  await fs.promises.rmdir(folder).catch(() => {});
}

/** Containers can share a host name without sharing process ids. */
function pidNamespace(): string {
  try {
    return fs.readlinkSync("/proc/self/ns/pid");
  } catch {
    return "";
  }
}

function isLive(folder: string, name: string): boolean {
  const [, host, pid] = CLAIM.exec(name) ?? [];
  if (host === HOST && !isRunning(Number(pid))) return false;
  const claim = fs.lstatSync(join(folder, name), { throwIfNoEntry: false });
  // One that has just gone may be filed again at any moment, so it must not be cleared.
  return !claim || Math.abs(Date.now() - claim.mtimeMs) < SILENCE_MS;
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
  try {
    // In a container without an init process, a killed orphan stays on as a zombie.
    return !/\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}
