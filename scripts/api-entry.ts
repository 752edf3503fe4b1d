/**
 * Generated from the doc comments by `npm run api`. Names that start with `Aws` come from `cdktf-provision/aws`, names
 * that start with `Grid` from `cdktf-provision/grid`, and the rest from `cdktf-provision`.
 *
 * @packageDocumentation
 */
export * from "../lib";
export * from "../lib/aws";
export * from "../lib/grid";
