import "../core";

export { inspect, type InspectedStep } from "./inspect";
export type { InspectedContent, InspectedFile } from "./plain-data";
