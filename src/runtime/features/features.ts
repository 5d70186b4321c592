// Every feature, in order. Each wraps the sending of those below it, and shapes a result before they do.
import type { Feature } from "../core/feature.js";
import type { FeatureHost } from "../core/capabilities/host.js";
import { batches } from "./batches/feature.js";
import { dictionaries } from "./dictionaries/feature.js";
import { edits } from "./edits/feature.js";
import { filter } from "./filter/feature.js";
import { ignored } from "./ignored/feature.js";
import { jobs } from "./jobs/feature.js";
import { masking } from "./masking/feature.js";
import { paging } from "./paging/feature.js";
import { rows } from "./rows/feature.js";
import { scripts } from "./scripts/feature.js";
import { search } from "./search/feature.js";
import { streams } from "./streams/feature.js";
import { subjects } from "./subjects/feature.js";

export const FEATURES: ((host: FeatureHost) => Feature)[] = [
  masking,
  search,
  scripts,
  batches,
  ignored,
  paging,
  dictionaries,
  edits,
  subjects,
  jobs,
  streams,
  rows,
  filter,
];
