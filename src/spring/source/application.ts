import { basename } from "node:path";
import { isInside } from "../../base/inside.js";
import { memoize } from "../../base/lazy.js";
import { sortedBy } from "../../base/order.js";
import type { Module } from "./build/modules.js";
import { hasPlaceholder, loadSettings, type SpringSettings } from "./build/settings.js";
import type { SourceTree } from "./build/tree.js";
import { type Annotation, annotationOn, annotationsOf, named } from "./model/annotations.js";
import { mentions } from "./model/body.js";
import { type Classpath, findClass, parsedBody } from "./model/classpath.js";
import { findField } from "./model/constants.js";
import { Evaluator } from "./model/evaluator.js";
import { blank, type Instance, isInstance, type Value } from "./model/instances.js";
import type { JavaClass, Method } from "./syntax.js";

/** What runs as one process at one base URL. */
export interface Application {
  /** What `--group` calls it. */
  name: string;
  /** Its own module, then the others that it is made of. */
  modules: Module[];
  controllers: JavaClass[];
  settings: SpringSettings;
  classpath: Classpath;
}

interface Candidate extends Application {
  main?: JavaClass;
  /** The packages of its component scan. */
  packages: string[];
}

/** The classes of the application, in files whose text matches. */
export function classesOf({ classpath, modules }: Application, pattern: RegExp): JavaClass[] {
  return classpath
    .classesMentioning(pattern)
    .filter((type) => modules.some(({ folder }) => folder === type.unit.file.module));
}

/** Shares the controllers out among the applications, and keeps what belongs to `folder`. */
export function findApplications(
  controllers: JavaClass[],
  folder: string,
  classpath: Classpath,
): Application[] {
  const { tree, report } = classpath;
  function candidate(modules: Module[], main?: JavaClass): Candidate {
    const settings = loadSettings(modules, tree, report);
    const packages = main ? scannedPackages(main).map((name) => settings.fill(name)) : [];
    const name = basename(modules[0]?.folder ?? folder);
    return { name, modules: [...modules], controllers: [], settings, classpath, main, packages };
  }

  const mains = classpath
    .classesMentioning(/SpringBootApplication|SpringCloudApplication|SpringApplication\b/)
    .filter((type) => isMain(type));
  const wars = tree.modules.filter(
    (module) => module.isWar && !mains.some(({ unit }) => unit.file.module === module.folder),
  );
  const known = [
    ...mains.map((main) => candidate(classpath.modulesOf(main.unit.file.module), main)),
    ...wars.map((war) => candidate(classpath.modulesOf(war.folder))),
  ];
  if (known.length === 0) {
    const top = tree.modules.filter((module) => module.folder === folder);
    known.push(candidate([...new Set([...top, ...tree.modules])]));
  }

  // A module that nothing depends on is often one that is switched off in the pom.
  const strays = new Map<string, Candidate>();
  function adopt(controller: JavaClass): Candidate {
    const { module } = controller.unit.file;
    const scanning = known.length === 1 ? known : known.filter((app) => scans(app, controller));
    const modules = classpath.modulesOf(module);
    const [host] = scanning;
    if (!host || scanning.length > 1) return candidate(modules);
    if (isInside(folder, controller.unit.file.path)) {
      classpath.warn({
        code: "java-module-unused",
        message: `${host.name} does not depend on the module ${basename(module)}. Its endpoints are included, but answer only once it does.`,
        fix: "Add the dependency, or leave those endpoints out with --exclude.",
        location: { file: tree.display(module) },
      });
    }
    return host;
  }

  for (const controller of controllers) {
    const { module } = controller.unit.file;
    const holders = known.filter((app) => app.modules.some((held) => held.folder === module));
    // Outside every scan, it can only have been imported or auto-configured.
    const scanning = holders.filter((app) => scans(app, controller));
    const hosts = scanning.length > 0 ? scanning : holders;
    if (hosts.length === 0) {
      const host = strays.get(module) ?? adopt(controller);
      strays.set(module, host);
      hosts.push(host);
    }
    for (const host of hosts) host.controllers.push(controller);
  }
  for (const [module, host] of strays)
    host.modules = [...new Set([...host.modules, ...classpath.modulesOf(module)])];

  const applications = [...new Set([...known, ...strays.values()])].map((app) =>
    within(folder, app),
  );
  const serving = withoutRepeats(applications.filter((app) => app.controllers.length > 0));
  const own = serving.filter((app) => isInside(folder, homeOf(app)));
  return sortedBy(withUniqueNames(own.length > 0 ? own : serving, tree), (app) => app.name);
}

function homeOf(app: Candidate): string {
  return app.main?.unit.file.path ?? app.modules[0]?.folder ?? "";
}

/** A folder that holds the application means all of it. Any other means only its own controllers. */
function within(folder: string, app: Candidate): Candidate {
  if (isInside(folder, homeOf(app))) return app;
  return {
    ...app,
    controllers: app.controllers.filter(({ unit }) => isInside(folder, unit.file.path)),
  };
}

/** Two launchers in one module that serve the same controllers are one application. */
function withoutRepeats(applications: Candidate[]): Candidate[] {
  const key = (app: Candidate): string =>
    [app.modules[0]?.folder, ...app.controllers.map((type) => type.qualifiedName)].join();
  return [...new Map(applications.map((app) => [key(app), app])).values()];
}

function withUniqueNames(applications: Candidate[], tree: SourceTree): Candidate[] {
  const choices = [
    (app: Candidate) => app.name,
    (app: Candidate) => app.main?.name ?? app.name,
    (app: Candidate) =>
      app.modules[0]?.folder
        .slice((tree.modules[0]?.folder.length ?? 0) + 1)
        .replaceAll("\\", "/") ?? app.name,
  ];
  return applications.map((app) => {
    const unique = choices.find((nameOf) =>
      applications.every((other) => other === app || nameOf(other) !== nameOf(app)),
    );
    return { ...app, name: unique?.(app) ?? app.main?.qualifiedName ?? app.name };
  });
}

function isMain(type: JavaClass): boolean {
  if (type.kind !== "class") return false;
  if (annotationOn(type, "SpringBootApplication", "SpringCloudApplication")) return true;
  const launches = (method: Method): boolean =>
    method.name === "main" && mentions(parsedBody(type, method), /SpringApplication/);
  return type !== type.unit.facade && type.methods.some(launches);
}

function scannedPackages(main: JavaClass): string[] {
  const packagesOf = (scan: Annotation): string[] => [
    ...scan
      .strings("scanBasePackages", "basePackages", "value")
      .flatMap((list) => list.split(/[,;\s]+/)),
    ...scan
      .types("scanBasePackageClasses", "basePackageClasses")
      .flatMap((type) => type.declaration?.unit.packageName ?? []),
  ];
  const listed = annotationsOf(main, main)
    .filter(({ name }) => name === "SpringBootApplication" || name === "ComponentScan")
    .flatMap(packagesOf);
  return listed.length > 0 ? listed : [main.unit.packageName];
}

function scans({ packages }: Candidate, controller: JavaClass): boolean {
  return packages.some((name) =>
    controller.qualifiedName.startsWith(
      name.includes("*") ? name.slice(0, name.indexOf("*")) : `${name}.`,
    ),
  );
}

interface BootVersion {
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

/** What Spring would inject for a field or a parameter of that type. */
export function injected(name: string, scope: JavaClass, application: Application): Value {
  const type = findClass(name, scope);
  return type && injectedBean(type, application);
}

/** An object as Spring fills it: by `@ConfigurationProperties`, by `@Value` and with other beans. */
export function injectedBean(
  type: JavaClass,
  application: Application,
  nested?: { built: Instance; prefix: string },
): Instance {
  const { settings } = application;
  const properties = annotationOn(type, "ConfigurationProperties");
  const prefix = nested?.prefix ?? properties?.string("prefix", "value");

  function declaredValue(name: string): Value {
    const { field, owner = type } = findField(name, type) ?? {};
    const setting = field && named(annotationsOf(field, owner), "Value")?.string("value");
    if (setting) return settings.fill(setting);
    if (!field || field.modifiers.includes("static")) return undefined;
    return field.value
      ? new Evaluator().valueOf(field.value, owner)
      : injected(field.type.name, owner, application);
  }
  function lookUp(name: string): Value {
    const key = prefix && `${prefix}.${name}`;
    const setting = key ? settings.get(key) : undefined;
    const value = setting ?? nested?.built.fields.get(name) ?? declaredValue(name);
    return key && isInstance(value) && value.type
      ? injectedBean(value.type, application, { built: value, prefix: key })
      : value;
  }
  return { ...blank(type, { block: {} }), lookUp };
}

/** Undefined for any other value, and for a text with a placeholder that no setting fills. */
export function settledText(value: Value, { settings }: Application): string | undefined {
  const text = typeof value === "string" ? settings.fill(value) : undefined;
  return text === undefined || hasPlaceholder(text) ? undefined : text;
}
