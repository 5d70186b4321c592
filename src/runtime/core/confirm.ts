import type { Hazard, ToolListing } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import { HAZARDS, triggerMet } from "../../wire/hazards.js";
import { fingerprintOf } from "../base/cryptography.js";
import type { Bilingual, PageText } from "../base/page.js";
import type { Settings } from "../base/settings.js";
import { shrink } from "../shape/shrink.js";
import type { Answer, Arguments, CallState, Question, Review } from "./call.js";

const MAX_SHOWN_CHARACTERS = 3000;
export const ANSWER_WITHIN_MS = 10 * 60_000;

const CHINESE_HAZARDS: Record<Hazard, string> = {
  deletes: "会删除数据",
  pays: "涉及资金变动",
  access: "会更改权限或凭据",
  final: "可能无法撤销",
};

/** Thrown by a capability whose question goes back to the client while it runs. */
export class Pending extends Error {
  readonly request: unknown;

  constructor(request: unknown) {
    super("The call waits for the user.");
    this.request = request;
  }
}

/** Whether the tool always asks, or these arguments make it. A feature's review may ask as well. */
export function needsConsent(listing: ToolListing | undefined, args: Arguments): boolean {
  return listing?.confirm === true || triggerMet(listing?.confirmWhen, args) !== undefined;
}

/** Resolves to nothing once the call may run, or to the question that must go back first. */
export async function confirm(
  call: CallState,
  valid: Arguments,
  listing: ToolListing,
  reviews: Review[],
  serverName: string,
  mode: Settings["confirm"],
): Promise<{ pending: unknown } | void> {
  const { capability, args, ask } = call;
  const refusal = reviews.find((review) => review.refusal)?.refusal;
  if (refusal && (mode === "host" || !ask)) throw refusal;
  if (!refusal && !needsConsent(listing, valid)) return;
  if (mode === "host") return call.note({ confirmedBy: "host" });
  if (!ask) throw cannotAsk(capability, "cannot ask");
  const resumed = await call.resume?.({ capability, args });
  const isSettled = resumed?.answer === "declined" || !reviews.some(({ basis }) => basis);
  const asking = async (): Promise<Answer> => {
    const shown = await question(call, valid, listing, reviews, serverName);
    const basis = await basisOf(reviews);
    if (resumed?.answer && resumed.memo === basis) return resumed.answer;
    return ask({
      capability,
      args,
      ...shown,
      basis,
      memo: basis === undefined ? undefined : async () => basis,
    });
  };
  const answer = (isSettled && resumed?.answer) || (await asking());
  if (answer === "accepted") return call.note({ confirmedBy: "user" });
  if (answer === "declined") {
    throw new ToolError("DECLINED", `The user did not confirm ${capability}. Nothing was done.`, {
      hint: "Do not call it again unless the user asks.",
    });
  }
  call.log.info({ caller: call.identity.caller.id, args }, "Asked for confirmation");
  return answer;
}

async function basisOf(reviews: Review[]): Promise<string | undefined> {
  const facts = reviews.flatMap(({ basis }) => basis?.() ?? []);
  return facts.length > 0 ? fingerprintOf(facts.join("\n")) : undefined;
}

export function cannotAsk(capability: string, problem: string, cause?: unknown): ToolError {
  return new ToolError(
    "CONFIRMATION_REQUIRED",
    `${capability} needs confirmation, and this client ${problem} the user. Nothing was done. The operator can set MCP_CONFIRM=page to ask on a web page, or MCP_CONFIRM=host to rely on the host's own approval.`,
    {
      hint: "Tell the user. No argument confirms for them, and only the operator can change MCP_CONFIRM.",
      cause,
    },
  );
}

async function question(
  call: CallState,
  valid: Arguments,
  { definition, route, hazard, confirmWhen }: ToolListing,
  reviews: Review[],
  serverName: string,
): Promise<Pick<Question, "message" | "summary">> {
  const details = (
    await Promise.all(reviews.map(async ({ describe }) => describe?.() ?? []))
  ).flat();
  const args = shrink(call.masking.masker("message").mask(call.args), MAX_SHOWN_CHARACTERS);
  const action = definition.title ?? definition.description.split("\n", 1)[0];
  const trigger = triggerMet(confirmWhen, valid);
  const triggered = trigger && hazardLine(trigger.hazard, trigger.path.join("."));
  const isCut = args.cuts.length > 0;
  const lines = [
    {
      en: `Allow ${serverName} to run ${definition.name}?`,
      zh: `允许 ${serverName} 运行 ${definition.name} 吗？`,
    },
    route ? `${action} (${route})` : action,
    hazard && hazard !== "final" && hazardLine(hazard),
    triggered,
    definition.annotations.destructiveHint && hazardLine("final"),
    ...details,
    // Arguments are shown as JSON, so that none can pass itself off as a line of the question.
    joinTexts([{ en: "Arguments: ", zh: "参数：" }, JSON.stringify(args.value, null, 2)], ""),
    isCut && { en: "The arguments are too long to show in full.", zh: "参数过长，未能完整显示。" },
  ];
  const called = `${definition.name} (${route ?? action}) ${JSON.stringify(args.value)}`;
  const cut = isCut && { en: ", too long to show in full", zh: "，过长，未能完整显示" };
  const brief = joinTexts([called, cut], "");
  return { message: joinTexts(lines), summary: joinTexts([brief, triggered, ...details], " ") };
}

export function hazardLine(hazard: Hazard, argument?: string): PageText {
  return {
    en: `${argument ? `By its argument ${argument}, this` : "This"} ${HAZARDS[hazard]}.`,
    zh: `${argument ? `根据参数 ${argument}，` : ""}此操作${CHINESE_HAZARDS[hazard]}。`,
  };
}

/** Joins the parts of a question in each language. A host shows the English, and a page either. */
export function joinTexts(parts: (PageText | false | undefined)[], separator = "\n"): Bilingual {
  const given = parts.filter((part): part is PageText => Boolean(part));
  const join = (language: "en" | "zh"): string =>
    spellOut(given.map((it) => (typeof it === "string" ? it : it[language])).join(separator));
  return { en: join("en"), zh: join("zh") };
}

/** JSON leaves these as they are, though they start a line or turn the text after them around. */
function spellOut(text: string): string {
  return text.replace(
    /[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu,
    (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
