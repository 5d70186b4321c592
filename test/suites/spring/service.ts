import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import spawn from "cross-spawn";

const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
const SERVICE = join(ROOT, "examples/claims/service");
const PROBE = join(ROOT, "test/suites/spring/fixtures/probe");
const CACHE = join(ROOT, ".cache/spring");
const JAR = "target/claims-service.jar";

export interface Service {
  /** With the context path, as in `http://127.0.0.1:40123/api`. */
  url: string;
  /** The Maven project that it was built from, with the probe controllers. */
  folder: string;
  /** A fresh token for one of the seed's users. */
  login(username: string): Promise<string>;
  stop(): Promise<void>;
}

/** Starts the claims service on a free loopback port. `probe` adds controllers that echo what Spring bound. */
export async function startService(options: { probe?: boolean } = {}): Promise<Service> {
  const folder = build();
  const java = spawn("java", [
    "-XX:TieredStopAtLevel=1",
    "-jar",
    join(folder, JAR),
    "--server.port=0",
    `--spring.profiles.active=${options.probe ? "probe" : "default"}`,
  ]);

  const port = await new Promise<string>((resolve, reject) => {
    let log = "";
    const read = (chunk: Buffer): void => {
      log += chunk.toString();
      const started = /Tomcat started on port (\d+) /.exec(log)?.[1];
      if (started) resolve(started);
    };
    java.stdout?.on("data", read);
    java.stderr?.on("data", read);
    java.on("error", reject);
    java.on("exit", () => reject(new Error(`The claims service stopped:\n${log}`)));
  });

  const url = `http://127.0.0.1:${port}/api`;
  return {
    url,
    folder,
    async login(username) {
      const reply = await fetch(`${url}/auth/login`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ username, password: `demo-${username}` }),
      });
      return ((await reply.json()) as { data: { token: string } }).data.token;
    },
    async stop() {
      if (java.kill("SIGKILL")) await once(java, "exit");
    },
  };
}

/** Builds a copy, so that the example stays free of test code, and keeps it until a source changes. */
function build(): string {
  const folder = join(CACHE, sourceHash());
  if (existsSync(folder)) return folder;

  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(join(CACHE, "draft-"));
  try {
    cpSync(join(SERVICE, "pom.xml"), join(draft, "pom.xml"));
    cpSync(join(SERVICE, "src"), join(draft, "src"), { recursive: true });
    cpSync(PROBE, join(draft, "src/main/java/com/example/claims/probe"), { recursive: true });
    const maven = spawn.sync("mvn", ["--batch-mode", "--quiet", "package"], {
      cwd: draft,
      encoding: "utf8",
    });
    if (maven.error) throw new Error("This suite needs Java 17 and Maven.", { cause: maven.error });
    if (maven.status !== 0) throw new Error(`Maven failed:\n${maven.stdout}${maven.stderr}`);
    // Another test file may have built the same sources meanwhile.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

function sourceHash(): string {
  const hash = createHash("sha256").update(readFileSync(join(SERVICE, "pom.xml")));
  for (const folder of [join(SERVICE, "src"), PROBE]) {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    for (const name of names.filter((entry) => /\.(java|json|yml)$/.test(entry))) {
      hash.update(name).update(readFileSync(join(folder, name)));
    }
  }
  return hash.digest("hex").slice(0, 12);
}
