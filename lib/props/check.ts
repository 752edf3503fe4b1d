import type { IConstruct } from "constructs";
import { distance } from "fastest-levenshtein";
import { refuse, show, within } from "../errors";
import { isPlainObject, wholeToken } from "../terraform/expression";
import { COMMON_NAMES, OTHER_WAYS } from "./common-names";
import type { PropType } from "./prop-type";
import shapes from "./shapes.json";

// Programs are often run without a type check. `npm run api` writes shapes.json from the types of the props.

/** One of the forms that a value may take. "checked" is a class that the code which uses it looks at. */
type Form =
  | "string"
  | "number"
  | "boolean"
  | "token"
  | "instance"
  | "checked"
  | { oneOf: string[] }
  | { list: Form[] }
  | { map: Form[] }
  | { props: string | Shape };

export type ShapeName = keyof typeof shapes;

export interface Shape {
  [prop: string]: Form[];
}

const SHAPES = shapes as Record<string, Shape>;

/** One of the library's shapes, with more props. */
export function extendShape(base: ShapeName, types: Readonly<Record<string, PropType>>): Shape {
  return { ...SHAPES[base], ...shapeOfTypes(types) };
}

function shapeOfTypes(types: Readonly<Record<string, PropType>>): Shape {
  return Object.fromEntries(Object.entries(types).map(([name, type]) => [name, [formOf(type)]]));
}

function formOf(type: PropType): Form {
  if (typeof type === "string") return type === "any" ? "checked" : type === "map" ? { map: ["string"] } : type;
  if (Array.isArray(type)) return { list: [formOf(type[0] as PropType)] };
  return { props: shapeOfTypes(type as Record<string, PropType>) };
}

function shapeOf(shape: string | Shape): Shape {
  return typeof shape === "string" ? SHAPES[shape] : shape;
}

/** Refuses a value of the wrong type and an unknown key, at any depth. */
export function checkProps(place: IConstruct | string, shape: ShapeName | Shape, props: unknown, name = ""): void {
  within(place, () => check([{ props: shape }], props, name, {}));
}

export function hasProp(shape: ShapeName, key: string): boolean {
  return Object.hasOwn(SHAPES[shape], key);
}

/** Those of `props` that belong to a shape. */
export function propsOf<Props extends object>(shape: ShapeName, props: Props): Props {
  return Object.fromEntries(Object.keys(SHAPES[shape]).map((key) => [key, props[key as keyof Props]])) as Props;
}

/** @param outer - The shape that holds the value. */
function check(forms: Form[], value: unknown, name: string, outer: Shape): void {
  if (typeof (value as Partial<Promise<unknown>> | undefined)?.then === "function") {
    refuse(`${name || "props"} is a Promise. Add await.`);
  }
  const form = forms.find((each) => fits(each, value));
  if (!form) {
    if (forms.includes("checked")) return;
    const shown = wholeToken(value) ? "a token" : show(value);
    refuse(`${name || "props"} is ${shown}. ${advice(forms)}`);
  }
  if (typeof form === "string" || "oneOf" in form || wholeToken(value)) return;
  if ("props" in form) return checkKeys(shapeOf(form.props), value as Record<string, unknown>, name, outer);
  for (const [key, item] of Object.entries(value as object)) {
    const at = "list" in form ? `${name}[${key}]` : /^\w+$/.test(key) ? `${name}.${key}` : `${name}[${show(key)}]`;
    // What is missing gets its message from the code that needs it.
    if (item !== undefined) check("list" in form ? form.list : form.map, item, at, outer);
  }
}

function fits(form: Form, value: unknown): boolean {
  const isToken = wholeToken(value) !== undefined;
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  if (form === "token") return isToken;
  if (form === "checked") return !isPlainObject(value);
  if (form === "instance") return isObject;
  // Text takes a number or a flag as it is written.
  if (form === "string") return isToken || ["string", "number", "boolean"].includes(typeof value);
  if (form === "number") return isToken || typeof value === "number";
  if (form === "boolean") return typeof value === "boolean";
  if ("oneOf" in form) return form.oneOf.includes(value as string);
  if ("props" in form) return isObject && !isToken && !(Symbol.iterator in value);
  const items = "list" in form ? form.list : form.map;
  if (isToken) return items.every((item) => typeof item === "string");
  return "list" in form ? Array.isArray(value) : isPlainObject(value);
}

function advice(forms: Form[]): string {
  const words = forms.flatMap((form) => {
    if (form === "boolean") {
      return forms.includes("token") ? "true or false" : "true or false; it must be known at synth";
    }
    if (typeof form === "string") {
      return form === "token" ? [] : form === "instance" ? "the object itself" : `a ${form}`;
    }
    if ("oneOf" in form) return `one of ${form.oneOf.map(show).join(", ")}`;
    if ("list" in form) return form.list.includes("string") ? "a list of strings" : "a list";
    return "a plain object";
  });
  return `${words[0].startsWith("one of") ? "Use" : "Give"} ${words.join(", or ")}.`;
}

function checkKeys(shape: Shape, props: Record<string, unknown>, name: string, outer: Shape): void {
  const prefix = name && `${name}.`;
  for (const [key, forms] of Object.entries(shape)) {
    if (props[key] != null) check(forms, props[key], prefix + key, shape);
  }
  const unknown = Object.keys(props).find((each) => !Object.hasOwn(shape, each) && props[each] !== undefined);
  if (unknown) refuse(`${prefix}${unknown} is not a prop. ${adviceOnKey(unknown, shape, props, outer)}`);
}

function adviceOnKey(key: string, shape: Shape, props: Record<string, unknown>, outer: Shape): string {
  const otherWay = OTHER_WAYS.find(({ given, beside }) => given === key && Object.hasOwn(shape, beside));
  if (otherWay) return otherWay.advice;
  const meant = Object.keys(shape).find((known) => props[known] === undefined && resembles(key, known));
  if (meant) return `Write ${meant}.`;
  const holds = (form: Form): boolean =>
    typeof form === "object" && "props" in form && Object.hasOwn(shapeOf(form.props), key);
  const inner = Object.keys(shape).find((known) => shape[known].some(holds));
  if (inner) return `Write ${inner}.${key}.`;
  return Object.hasOwn(outer, key) ? `Give ${key} one level further out.` : "Remove it.";
}

function resembles(given: string, known: string): boolean {
  const [a, b] = [given, known].map((name) => name.toLowerCase().replace(/[_-]/g, ""));
  const slips = b.length < 4 ? 0 : b.length < 8 ? 1 : 2;
  const isSwapped = a.length === b.length && distance(a, b) === 2 && [...a].sort().join() === [...b].sort().join();
  return distance(a, b) <= slips || isSwapped || (COMMON_NAMES[known]?.includes(a) ?? false);
}
