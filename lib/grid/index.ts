import "../core";

export { GridAddress } from "./grid-address";
export { GridDeployment, GridHost } from "./deployment";
export type { GridDeploymentOptions, GridDeploymentProps } from "./deployment-props";
export { GridImage } from "./image";
export { GridNetwork, type GridNetworkProps } from "./network";
export { GridProvider, type GridProviderProps } from "./provider";
export { GridResource } from "./resource";
export { type GridRequest, GridScheduler, type GridSchedulerProps } from "./scheduler";
export { GridVm, type GridVmDisk, type GridVmProps } from "./vm";
export type {
  GridBackend,
  GridDisk,
  GridMachineOptions,
  GridMount,
  GridQsfs,
  GridQsfsMetadata,
  GridQsfsOutputs,
  GridVmOutputs,
  GridVmWorkload,
  GridZdb,
  GridZdbOutputs,
} from "./workloads";
