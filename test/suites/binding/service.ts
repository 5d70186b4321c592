import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { REPO } from "../../support/project.js";

const FIXTURES = join(REPO, "test/suites/binding/fixtures");

export const LINES = {
  boot3: { version: "3.5.16", jackson: "com.fasterxml.jackson" },
  boot4: { version: "4.2.0", jackson: "tools.jackson" },
};

export type Line = keyof typeof LINES;

/** Writes the Maven project of the echoing service for one line of Spring Boot. */
export function writeService(folder: string, line: Line, settings: string[] = []): void {
  const { version, jackson } = LINES[line];
  for (const part of ["common", line])
    cpSync(join(FIXTURES, part), join(folder, "src/main/java/ferry"), { recursive: true });
  const pom = readFileSync(join(FIXTURES, "pom.xml"), "utf8");
  writeFileSync(
    join(folder, "pom.xml"),
    pom.replace("BOOT_VERSION", version).replace("JACKSON_GROUP", jackson),
  );
  mkdirSync(join(folder, "src/main/resources"), { recursive: true });
  writeFileSync(join(folder, "src/main/resources/application.properties"), settings.join("\n"));
}

/** Starts the service on a free loopback port. The settings are given at the start, so one build serves all. */
export async function startService(line: Line, settings: string[]) {
  const flags = ["server.address=127.0.0.1", "server.port=0", ...settings].map((one) => `--${one}`);
  const java = spawn("java", ["-XX:TieredStopAtLevel=1", "-jar", await build(line), ...flags]);
  let log = "";
  const port = await new Promise<string>((resolve, reject) => {
    java.stdout?.on("data", (chunk: Buffer) => {
      log += chunk.toString();
      const started = /Tomcat started on port (\d+) /.exec(log)?.[1];
      if (started) resolve(started);
    });
    java.on("error", reject);
    java.on("exit", () => reject(new Error(`The service stopped:\n${log}`)));
  });
  return {
    url: `http://127.0.0.1:${port}`,
    log: () => log,
    async stop() {
      if (java.kill("SIGKILL")) await once(java, "exit");
    },
  };
}

/** The jar is kept until a source changes. */
async function build(line: Line): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify(LINES[line]));
  for (const entry of readdirSync(FIXTURES, { recursive: true, withFileTypes: true }))
    if (entry.isFile()) hash.update(readFileSync(join(entry.parentPath, entry.name)));
  const folder = join(REPO, ".cache/binding", hash.digest("hex").slice(0, 12));
  // Boot's plugin leaves the plain jar under this name once it has made the runnable one.
  if (!existsSync(join(folder, "target/ferry.jar.original"))) {
    writeService(folder, line);
    const maven = spawn("mvn", ["--batch-mode", "--quiet", "-Dmaven.test.skip", "package"], {
      cwd: folder,
      stdio: "inherit",
    });
    const [status] = await once(maven, "exit").catch((cause: unknown) => {
      throw new Error("This suite needs Java 17 and Maven.", { cause });
    });
    if (status !== 0) throw new Error(`Maven failed in ${folder}.`);
  }
  return join(folder, "target/ferry.jar");
}
