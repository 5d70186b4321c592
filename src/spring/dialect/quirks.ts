import type { Quirks } from "../../contract/api-settings.js";

export const SPRING_QUIRKS: Quirks = {
  // Spring Security then answers 401, where it would redirect to its login page.
  defaultHeaders: { "x-requested-with": "XMLHttpRequest" },
  // Spring checks `consumes` before any handler runs, and its specs omit that where there is no body.
  typesEmptyBody: true,
  // Services forward a stranger to their front end.
  htmlMeansLogin: true,
  forbiddenWriteHint:
    "If the account has this permission, the cause may be Spring Security's CSRF protection, which must be off for calls that carry a token.",
};
