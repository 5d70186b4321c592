/** Orders semantic versions. A pre-release comes before its release. */
export function compareVersions(a: string, b: string): number {
  const [releaseA, previewA] = split(a);
  const [releaseB, previewB] = split(b);
  const byRelease = compareNumerically(releaseA, releaseB);
  if (byRelease !== 0) return byRelease;
  if (previewA === "" || previewB === "") return previewB.length - previewA.length;
  return compareNumerically(previewA, previewB);
}

function split(version: string): [release: string, preview: string] {
  const [, release = "", preview = ""] = /^([^-+]*)(?:-([^+]*))?/.exec(version) ?? [];
  return [release, preview];
}

function compareNumerically(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
