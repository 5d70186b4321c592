export interface ProjectFile {
  content: string | Uint8Array;
  /** A `user` file is written once and then left alone. A `generated` one follows the manifest. */
  owner: "user" | "generated";
}

/** Files by path: relative to the project, with `/`. */
export type FileMap = Map<string, ProjectFile>;
