import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";

export interface ModelOptions {
  model?: string;
  provider?: "openai" | "anthropic";
  modelUrl?: string;
}

const PUBLIC_URLS = {
  openai: "https://api.openai.com/v1",
  anthropic: "https://api.anthropic.com/v1",
};

/** The key comes only from the environment, so that it stays out of the shell's history. */
export function modelOf({ model, provider = "openai", modelUrl }: ModelOptions): LanguageModel {
  if (model === undefined)
    throw new UsageError(
      "--model is missing.",
      "Name one, or check search alone with --search-only.",
    );
  const prefix = provider.toUpperCase();
  const apiKey = process.env[`${prefix}_API_KEY`] || undefined;
  const given = modelUrl ?? (process.env[`${prefix}_BASE_URL`] || undefined);
  const baseURL = given ?? (apiKey && PUBLIC_URLS[provider]);
  if (!baseURL || !URL.canParse(baseURL)) {
    throw new UsageError(
      "There is no address for the model.",
      `Set ${prefix}_API_KEY, or give a URL such as http://127.0.0.1:8080/v1 with --model-url.`,
    );
  }
  if (provider === "openai")
    return createOpenAICompatible({ name: provider, baseURL, apiKey }).chatModel(model);
  // Anthropic's own clients take the address without its version.
  return createAnthropic({
    baseURL: baseURL.replace(/(?:\/v1)?\/*$/, "/v1"),
    apiKey: apiKey ?? "",
  })(model);
}
