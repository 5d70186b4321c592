import { memoize } from "../../base/lazy.js";
import { type Application, classesOf } from "./application.js";

export interface BootVersion {
  major: number;
  /** Absent where only the code or the dependencies show the line. */
  minor?: number;
}

/** Undefined where neither the build nor the code shows it, as under a company's own parent. */
export const bootVersionOf = memoize((application: Application): BootVersion | undefined => {
  const { modules } = application;
  const property = (name: string): string | undefined =>
    modules.map(({ properties }) => properties.get(name)).find(Boolean);
  const written =
    modules.find(({ bootVersion }) => bootVersion !== undefined)?.bootVersion ??
    property("spring-boot.version") ??
    property("spring.boot.version");
  const version = written?.replace(/^\$\{(.+)\}$/, (_, name: string) => property(name) ?? "");
  const [, major, minor] = /^(\d+)\.(\d+)/.exec(version ?? "") ?? [];
  if (major) return { major: Number(major), minor: Number(minor) };

  const imports = (pattern: RegExp): boolean => classesOf(application, pattern).length > 0;
  if (imports(/import javax\.(?:servlet|validation)\./)) return { major: 2 };
  const isFourth =
    modules.some(({ dependencies }) => dependencies.includes("spring-boot-starter-webmvc")) ||
    imports(/import tools\.jackson\./);
  return isFourth ? { major: 4 } : undefined;
});
