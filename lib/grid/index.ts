export { GridAddress } from "./addresses";
export { GridDeployment, type GridDeploymentOptions, type GridDeploymentProps } from "./deployment";
export { GridImage } from "./image";
export { GridNetwork, type GridNetworkProps } from "./network";
export { GridProvider, type GridProviderProps } from "./provider";
export { GridResource } from "./resource";
export { type GridRequest, GridScheduler, type GridSchedulerProps } from "./scheduler";
export { GridVm, type GridVmDisk, type GridVmProps } from "./vm";
export { GridHost } from "./vm-host";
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
