import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { blocksOf } from "../../support/doc-blocks.js";
import { REPO, run, succeed, workspace } from "../../support/project.js";

const space = workspace();
afterAll(() => space.remove());

const controller = (parameter: string) => `import org.springframework.web.bind.annotation.*;
@RestController class Notes {
  @GetMapping("/notes") String list(@RequestParam String ${parameter}) { return ""; }
}`;

it("fails a Maven build when the service has drifted, with the manual's plugin", async () => {
  const plugin = blocksOf("docs/regenerating.md").find(({ language }) => language === "xml")?.text;
  space.write(
    "pom.xml",
    `<project><modelVersion>4.0.0</modelVersion>
      <groupId>example</groupId><artifactId>notes</artifactId><version>1</version><packaging>pom</packaging>
      <build><plugins>${plugin}</plugins></build>
    </project>`,
  );
  space.write("src/main/java/Notes.java", controller("topic"));
  const project = await space.create("mcp", ["--from", "."]);
  const manifest = JSON.parse(readFileSync(join(project, "package.json"), "utf8"));
  manifest.scripts.generate = `node "${join(REPO, "bin", "mcpkiln.js")}" generate`;
  space.write("mcp/package.json", manifest);

  const verify = () => run("mvn", ["--batch-mode", "--quiet", "verify"], { cwd: space.dir });
  await succeed(verify());
  space.write("src/main/java/Notes.java", controller("subject"));
  const { status, stdout, stderr } = await verify();
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("out of date")]);
});
