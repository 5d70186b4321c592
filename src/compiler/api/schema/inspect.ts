// What later stages ask about a lowered schema.
export { conforms } from "./conforms.js";
export { objectView, requestObject } from "./object-view.js";
export {
  childrenOf,
  isOnlyNull,
  isReadOnlySchema,
  memoizeBySchema,
  propertiesFor,
  resolve,
  ruleSchemas,
  type Side,
} from "./traverse.js";
