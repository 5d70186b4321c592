import { readFile } from "node:fs/promises";
import * as z from "zod";
import { type HandlerContext, ToolError } from "../runtime/index.js";

const Name = z.string().trim().min(1);

// Strict, because a misspelt `marker` would otherwise drop a condition without a word.
const Clause = z
  .strictObject({
    id: z.string().regex(/^[A-Za-z0-9][\w.-]*$/),
    diagnoses: z.array(Name).min(1),
    covered: z.boolean(),
    /** The test that must be positive. */
    marker: Name.optional(),
    /** Where it takes the place of a nationwide clause. */
    region: z.enum(["北京", "上海"]).optional(),
  })
  .refine(({ covered, marker }) => covered || !marker, "An exclusion cannot have a marker");

const Drug = z.strictObject({
  name: Name,
  aliases: z.array(Name).default([]),
  clauses: z.array(Clause).min(1),
});

const Rules = z
  .strictObject({ version: Name, drugs: z.array(Drug).min(1) })
  .superRefine(({ drugs }, context) => {
    const seen = new Set<string>();
    for (const key of drugs.flatMap(uniqueKeys)) {
      if (seen.has(key)) context.addIssue(`There is more than one ${key}`);
      seen.add(key);
    }
  });

export type Clause = z.infer<typeof Clause>;
export type Drug = z.infer<typeof Drug>;
export type Rules = z.infer<typeof Rules>;

/** Names match whatever their case, width and spaces, but never in part: 小细胞肺癌 is not 非小细胞肺癌. */
export function normalize(name: string): string {
  return name.normalize("NFKC").replace(/\s/g, "").toLowerCase();
}

/** If one of these stood twice, an answer would depend on the order of the file. */
function uniqueKeys({ name, aliases, clauses }: Drug): string[] {
  return [
    ...[name, ...aliases].map((each) => `drug called ${normalize(each)}`),
    ...clauses.flatMap(({ id, diagnoses, region = "全国" }) => [
      `clause ${id}`,
      ...diagnoses.map((each) => `clause on ${name} for ${normalize(each)} in ${region}`),
    ]),
  ];
}

/** Reads the file on each call, so that an edit needs neither a build nor a restart. */
export async function loadRules({ projectFile, log }: HandlerContext): Promise<Rules> {
  const file = projectFile(process.env.DRUG_RULES_FILE || "data/drug-rules.json");
  try {
    // A file saved as GBK must fail here, rather than match no drug.
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
    return Rules.parse(JSON.parse(text));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    log.error({ file, problem }, "The drug rules cannot be used");
    throw new ToolError("INTERNAL", "The drug rules cannot be used, so nothing was decided.", {
      hint: "Do not decide without them. Whoever runs this server will find the fault in its log.",
    });
  }
}
