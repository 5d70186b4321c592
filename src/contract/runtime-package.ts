/** Where a project keeps the prebuilt runtime. */
export const RUNTIME_FOLDER = "vendor/mcpkiln-runtime";

/** The schema builders that generated code imports from the runtime, so no constant may take their names. */
export const BUILDER_NAMES: readonly string[] =
  "base64Text contains date dateTime decimal fieldsOf file ifType int64 joined jsonLiteral not nullish propertyCount propertyNames time timed uniqueItems when whenPresent withPatterns".split(
    " ",
  );
