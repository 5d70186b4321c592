import {
  isObject,
  type JsonObject,
  listOf,
  objectOf,
  pointerTo,
  valueAtPointer,
} from "../../../base/json.js";
import { cached, memoize } from "../../../base/lazy.js";
import { compareText } from "../../../base/order.js";
import { COMPONENTS, type FollowRef, nameAt, type Site } from "./lowering.js";
import type { RefSchema } from "./schema.js";

/** Inheritance as specs write it: a child is `allOf` its parent, and the parent may list it. */
export class Families {
  readonly #document: JsonObject;
  readonly #follow: FollowRef;
  #children: Map<string, string[]> | undefined;
  readonly #subtypes = new Map<string, string[]>();

  constructor(document: JsonObject, follow: FollowRef) {
    this.#document = document;
    this.#follow = follow;
  }

  /** The pointers of the subtypes of a schema that has a discriminator but no list of variants. */
  subtypes(site: Site): string[] {
    const { node, pointer } = site;
    if (!discriminatorOf(node) || node.oneOf || node.anyOf) return [];
    return cached(this.#subtypes, pointer, () => this.#findSubtypes(site));
  }

  #findSubtypes({ node, pointer }: Site): string[] {
    const found = this.#descendants(pointer);
    const relatives = new Set([
      pointer,
      ...this.#parents(pointer).flatMap((p) => [p, ...this.#descendants(p)]),
    ]);
    // Some tools copy the parent's discriminator into each child, mapping and all.
    for (const target of this.#mapping(node).values()) {
      const isPeer = discriminatorOf(valueAtPointer(this.#document, target)) !== undefined;
      if (!relatives.has(target) && !isPeer) found.add(target);
    }
    found.delete(pointer);
    return [...found].sort(compareText);
  }

  /** Whether `parent` offers `child` as a variant, so that the child must take only its own fields. */
  isVariant(child: string, parent: Site): boolean {
    const listed = [...this.#targets(parent, "oneOf"), ...this.#targets(parent, "anyOf")];
    if (listed.length === 0) return this.subtypes(parent).includes(child);
    const below = this.#descendants(child).add(child);
    return listed.some((variant) => below.has(variant));
  }

  /** The discriminator's value for the variant at `target`. A bare list of variants leaves it to their parents. */
  tag(union: Site, target: string): RefSchema["tag"] {
    const owners = discriminatorOf(union.node) ? [union] : this.#discriminatingAncestors(target);
    const [tag] = [
      ...owners.flatMap((owner) =>
        [...this.#mapping(owner.node)].flatMap(([value, at]) =>
          at === target ? { owner, value } : [],
        ),
      ),
      ...owners.map((owner) => ({ owner, value: nameAt(target) })),
    ];
    const property = discriminatorOf(tag?.owner.node)?.property;
    return tag && property !== undefined && !tag.value.startsWith("#")
      ? { property, value: tag.value }
      : undefined;
  }

  /** Nearest first. */
  #discriminatingAncestors(child: string): Site[] {
    const ancestors = new Set(this.#parents(child));
    for (const each of ancestors) for (const parent of this.#parents(each)) ancestors.add(parent);
    return [...ancestors].flatMap((pointer) => {
      const node = valueAtPointer(this.#document, pointer);
      return isObject(node) && discriminatorOf(node) ? [{ node, pointer }] : [];
    });
  }

  readonly #mapping = memoize((node: JsonObject): Map<string, string> => {
    const mapping = new Map<string, string>();
    for (const [value, ref] of Object.entries(discriminatorOf(node)?.mapping ?? {})) {
      if (typeof ref !== "string") continue;
      const full = /[#/]/.test(ref) ? ref : `#${COMPONENTS}${ref}`;
      const target = this.#follow(full)?.pointer;
      if (target !== undefined) mapping.set(value, target);
    }
    return mapping;
  });

  #targets({ node }: Site, keyword: string): string[] {
    return listOf(node[keyword]).flatMap(
      (member) => this.#follow(objectOf(member).$ref)?.pointer ?? [],
    );
  }

  #parents(pointer: string): string[] {
    const node = valueAtPointer(this.#document, pointer);
    return isObject(node) ? this.#targets({ node, pointer }, "allOf") : [];
  }

  #descendants(pointer: string): Set<string> {
    this.#children ??= this.#indexChildren();
    const found = new Set(this.#children.get(pointer));
    for (const each of found) for (const child of this.#children.get(each) ?? []) found.add(child);
    return found;
  }

  #indexChildren(): Map<string, string[]> {
    const children = new Map<string, string[]>();
    const root = COMPONENTS.slice(0, -1);
    for (const name of Object.keys(valueAtPointer(this.#document, root) ?? {})) {
      const pointer = pointerTo(root, name);
      for (const parent of this.#parents(pointer)) cached(children, parent, () => []).push(pointer);
    }
    return children;
  }
}

function discriminatorOf(node: unknown): { property: string; mapping?: JsonObject } | undefined {
  const value = isObject(node) ? node.discriminator : undefined;
  if (typeof value === "string") return { property: value };
  if (!isObject(value) || typeof value.propertyName !== "string") return undefined;
  const mapping = isObject(value.mapping) ? value.mapping : undefined;
  return { property: value.propertyName, mapping };
}
