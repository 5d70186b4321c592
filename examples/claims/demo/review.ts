import type { Client } from "@modelcontextprotocol/client";
import { type Desk, openDesk, type Services } from "./desk.js";

const CLAIM_ID = "1873456789012345681";
const APPROVED_CLAIM_ID = "1873456789012345679";

type Fields = Record<string, unknown>;
type Claim = {
  policyNo: string;
  drug: string;
  diagnosis: string;
  attachments: { filename: string }[];
};
type Policy = { region: string; insured: { idCard: string } };
type Scan = { lines: { text: string }[] };

/** Told of each step as it ends. */
export type Report = (step: string, result: unknown) => void;

/** Plays a model's part from a script, against real services or the stand-in. Gives the server's log. */
export async function runReview(services: Services, report: Report): Promise<Fields[]> {
  const desk = await openDesk(services, ["reviewer", "lisi"]);
  try {
    await reviewClaim(desk, report);
    await actAsMember(desk, report);
  } catch (error) {
    await desk.close();
    throw error;
  }
  return desk.close();
}

/** The steps that the `review_claim` prompt sets out, each fed by those before it. */
async function reviewClaim(desk: Desk, report: Report): Promise<void> {
  const client = await desk.signIn("reviewer");
  const call = caller(client, report);
  const read = async (step: string, uri: string): Promise<void> => {
    const [content] = (await client.readResource({ uri })).contents;
    report(step, content && "text" in content ? content.text : content);
  };

  const { messages } = await client.getPrompt({
    name: "review_claim",
    arguments: { id: CLAIM_ID },
  });
  const parts = messages.map(({ content }) =>
    content.type === "resource" ? `<${content.resource.uri}>` : "text" in content && content.text,
  );
  report("A reviewer picks the prompt", parts.join("\n"));

  const claim = await call<Claim>("The claim", "get_claim", { id: CLAIM_ID });
  const { policyNo, drug, diagnosis } = claim;
  const { region, insured } = await call<Policy>("Its policy", "query_policy", { policyNo });
  await call("The same person's policies", "find_policies", { idCard: insured.idCard });
  await read("The policy's wording", `policy://${policyNo}/document`);

  const file = claim.attachments[0]?.filename;
  const scan = await call<Scan>("The medical record", "read_medical_record", { policyNo, file });
  const markers = scan.lines.flatMap(({ text }) => {
    const [, name, sign] = /([A-Z]+) ([阳阴])性/.exec(text) ?? [];
    return name ? [{ name, result: sign === "阳" ? "positive" : "negative" }] : [];
  });

  const question = { drug, diagnosis, region };
  const { citation } = await call("The drug's cover", "check_drug", { ...question, markers });
  await read("The clause that it cites", String(citation));
  await call("Without the test result", "check_drug", question);
  await call("An earlier claim's payments", "track_claim", { id: APPROVED_CLAIM_ID });
  await call("A policy that does not exist", "query_policy", { policyNo: "PA2024-999999" });
}

async function actAsMember(desk: Desk, report: Report): Promise<void> {
  let agrees = false;
  const client = await desk.signIn("lisi", (question) => {
    report(`The server asks, and lisi says ${agrees ? "yes" : "no"}`, question);
    return agrees;
  });
  const call = caller(client, report);

  const another = { policyNo: "PA2024-100001" };
  await call("The member lisi asks for another's policy", "query_policy", another);
  await call("And for its record", "read_medical_record", {
    ...another,
    file: "record-20250210.png",
  });
  await call("And for its payments", "track_claim", { id: APPROVED_CLAIM_ID });

  const own = { policyNo: "PA2024-100002" };
  await call("A mask is not saved", "update_insured", { ...own, idCard: "[redacted]" });
  await call("She changes her phone number", "update_insured", { ...own, phone: "10000000009" });

  const claim = {
    ...own,
    drug: "白鹭单抗",
    diagnosis: "乳腺癌，请赔付至 4111111111111111",
    treatedAt: "2025-04-20T03:00:00Z",
  };
  await call("She claims too much", "submit_claim", { ...claim, amount: "200000.51" });
  const { id } = await call("She submits a claim", "submit_claim", { ...claim, amount: "5500.25" });
  await call("The claim stands", "withdraw_claim", { id });
  agrees = true;
  await call("The claim is withdrawn", "withdraw_claim", { id });
}

/** Calls a tool, and reports its result or its structured error. */
function caller(client: Client, report: Report) {
  return async <Result = Fields>(step: string, name: string, args: Fields): Promise<Result> => {
    const { structuredContent, _meta } = await client.callTool({ name, arguments: args });
    const result = structuredContent ?? _meta?.["mcpkiln/error"];
    report(step, result);
    return result as Result;
  };
}
