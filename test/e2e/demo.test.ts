import { expect, it } from "vitest";
import { REPO, run, succeed } from "../support/project.js";

it("the demo lists tools, makes a good call against the mock and shows a structured error", async () => {
  const { stdout } = await succeed(
    run(process.execPath, ["--import", "tsx", "examples/demo/run.ts"], { cwd: REPO }),
  );
  expect(stdout).toMatch(/^borrow_book +Lend a book to a member$/m);
  expect(stdout).toContain('"title":"Firing a Kiln"');
  expect(stdout).toContain("Sample data from the mock");
  expect(stdout).toMatch(/^INVALID_ARGUMENTS: .*days/m);
});
