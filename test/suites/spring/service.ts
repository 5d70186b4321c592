import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { lock } from "proper-lockfile";
import { REPO } from "../../support/project.js";

const SERVICE = join(REPO, "examples/claims/service");
const PAYMENT = join(REPO, "examples/claims/payment-service");
const PROBE = join(REPO, "test/suites/spring/fixtures/probe");
export const MEMBER_PLANS = join(REPO, "test/suites/spring/fixtures/member-plans");
const CACHE = join(REPO, ".cache/spring");
const BUILT = "target/built";
/** The probe writes its workbooks as real services do. */
const POI =
  "<dependency><groupId>org.apache.poi</groupId><artifactId>poi-ooxml</artifactId><version>5.4.1</version></dependency>";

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
export async function startService(
  options: { probe?: boolean; flags?: string[] } = {},
): Promise<Service> {
  const folder = await build(SERVICE, PROBE);
  const profile = `--spring.profiles.active=${options.probe ? "probe" : "default"}`;
  const { url: origin, stop } = await start(
    join(folder, "target/claims-service.jar"),
    profile,
    ...(options.flags ?? []),
  );
  const url = `${origin}/api`;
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
    stop,
  };
}

export async function startPaymentService() {
  return start(join(await build(PAYMENT), "target/payment-service.jar"));
}

/** Members in an H2 database, and writes that go wrong in the ways that real services' do. */
export async function startMemberPlans() {
  return start(join(await build(MEMBER_PLANS), "target/svc.jar"));
}

async function start(jar: string, ...flags: string[]) {
  const java = spawn("java", ["-XX:TieredStopAtLevel=1", "-jar", jar, "--server.port=0", ...flags]);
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
    java.on("exit", () => reject(new Error(`${jar} stopped:\n${log}`)));
  });

  const stop = async () => {
    if (java.kill("SIGKILL")) await once(java, "exit");
  };
  return { url: `http://127.0.0.1:${port}`, stop };
}

/** Builds a copy, so that the example stays free of test code, and keeps it until a source changes. */
async function build(project: string, probe?: string): Promise<string> {
  const folder = join(CACHE, sourceHash(project, probe));
  mkdirSync(CACHE, { recursive: true });
  // Test files run side by side, and two Mavens must not fill one repository at once.
  const release = await lock(CACHE, { retries: { retries: 1200, factor: 1, minTimeout: 500 } });
  try {
    if (existsSync(join(folder, BUILT))) return folder;
    cpSync(join(project, "src"), join(folder, "src"), { recursive: true });
    const pom = readFileSync(join(project, "pom.xml"), "utf8");
    writeFileSync(
      join(folder, "pom.xml"),
      probe ? pom.replace("</dependencies>", `${POI}$&`) : pom,
    );
    if (probe)
      cpSync(probe, join(folder, "src/main/java/com/example/claims/probe"), { recursive: true });
    const maven = spawn("mvn", ["--batch-mode", "--quiet", "package"], {
      cwd: folder,
      stdio: "inherit",
    });
    const [status] = await once(maven, "exit").catch((cause: unknown) => {
      throw new Error("This suite needs Java 17 and Maven.", { cause });
    });
    if (status !== 0) throw new Error(`Maven failed in ${folder}.`);
    writeFileSync(join(folder, BUILT), "");
    return folder;
  } finally {
    await release();
  }
}

function sourceHash(project: string, probe?: string): string {
  const hash = createHash("sha256").update(readFileSync(join(project, "pom.xml")));
  for (const folder of [join(project, "src"), ...(probe ? [probe] : [])]) {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    for (const name of names.filter((entry) =>
      /\.(java|json|yml|xml|sql|properties)$/.test(entry),
    )) {
      hash.update(name).update(readFileSync(join(folder, name)));
    }
  }
  return hash.digest("hex").slice(0, 12);
}
