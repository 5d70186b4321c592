import { ToolError } from "../../../base/errors.js";
import type { Feature } from "../../core/feature.js";

/** Asks before a call issues a secret that would be masked, since an API often shows one only once. */
export function masking(): Feature {
  return {
    review({ call }) {
      const { issues } = call.masking;
      if (!issues) return undefined;
      const reveal = `\`reveal: [${issues.join(", ")}]\``;
      const loss = "issues a secret that would be masked, so nobody would get to see it";
      return {
        refusal: new ToolError(
          "CONFIRMATION_REQUIRED",
          `${call.capability} ${loss}. Nothing was sent. To show it to the model, the operator can set ${reveal} on this tool in mcp.yaml.`,
          { hint: "Tell the user, who can also create the secret in the service itself." },
        ),
        describe: () => [
          {
            en: `It ${loss}. To keep it, decline and set ${reveal} on this tool in mcp.yaml.`,
            zh: `它签发的密钥会被遮盖，任何人都看不到。如需保留，请拒绝，并在 mcp.yaml 中为此工具设置 ${reveal}。`,
          },
        ],
      };
    },
  };
}
