import type { Application } from "./application.js";
import { hasPlaceholder } from "./build/settings.js";
import { annotationsOf, named } from "./model/annotations.js";
import { findClass } from "./model/classpath.js";
import { findField } from "./model/constants.js";
import { Evaluator } from "./model/evaluator.js";
import { blank, type Instance, isInstance, type Value } from "./model/instances.js";
import type { JavaClass } from "./syntax.js";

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
  const properties = named(annotationsOf(type, type), "ConfigurationProperties");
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
