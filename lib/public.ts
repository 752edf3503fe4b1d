// The public API, but for the kinds in kinds/, which are written on this alone.
import "./core";

export { CloudInit, type CloudInitProps } from "./cloud-init/cloud-init";
export type { CommandOptions, RunOptions } from "./commands/command-options";
export type { KindCommands, KindDefinition, KindFolder, KindInputs, KindValue } from "./commands/kind-definition";
export { LocalCommand, type LocalCommandOptions, type LocalCommandProps } from "./commands/local-command";
export { RemoteCommand, type RemoteCommandOptions, type RemoteCommandProps } from "./commands/remote-command";
export { RemoteKind } from "./commands/remote-kind";
export { RemoteResource, type RemoteResourceProps } from "./commands/remote-resource";
export { RemoteValue, type RemoteValueOptions, type RemoteValueProps, type ValueFile } from "./commands/remote-value";
export { Content } from "./content/content";
export type {
  EditBlockOptions,
  EditLineOptions,
  EditMatchOptions,
  EditPlaceOptions,
  EditReplaceOptions,
  EditSettingOptions,
} from "./content/edit-options";
export type {
  AbsentOptions,
  ChangeOptions,
  DirectoryOptions,
  EachFileOptions,
  EditsOptions,
  FileOptions,
  FileSetOptions,
  LinkOptions,
  OwnershipOptions,
  PermissionsOptions,
  RemovalOptions,
} from "./content/file-options";
export { Edit } from "./content/operations/edit";
export type { UrlOptions } from "./content/sources/url";
export { refuse } from "./errors";
export { Delivery } from "./files/delivery";
export { RemoteFiles } from "./files/remote-files";
export type { RemoteFilesProps } from "./files/remote-files-props";
export { BaseHost } from "./hosts/base-host";
export type { Host } from "./hosts/host";
export type { HostOptions } from "./hosts/host-options";
export { sshConfig } from "./hosts/ssh-config";
export { SshHost, type SshHostProps } from "./ssh/ssh-host";
export type { PropType } from "./props/prop-type";
export type { Commands, InlineCommands, OneScript, OnFailure, SeveralScripts } from "./provisioners/commands";
export { Connection, type SshConnectionOptions, type WinrmConnectionOptions } from "./provisioners/connection";
export {
  type FileProvisionerOptions,
  type LocalExecOptions,
  Provisioner,
  type ProvisionerOptions,
  type RemoteExecOptions,
  type RemoteProvisionerOptions,
} from "./provisioners/provisioner";
export {
  type BastionOptions,
  type ProxyOptions,
  SshClient,
  type SshCredentials,
  type SshOptions,
} from "./provisioners/ssh-options";
export { RemoteSequence } from "./runs/remote-sequence";
export { type RemoteSequenceProps, UndoScope } from "./runs/remote-sequence-props";
export { RemoteStep } from "./steps/remote-step";
export {
  type ActionOptions,
  type ConfirmLoginOptions,
  type ConfirmOptions,
  type HealthCheck,
  type HealthCheckOptions,
  type MoveOptions,
  RemovalPolicy,
  type RollingOptions,
  type StepOptions,
} from "./steps/step-options";
export { type FactName, RemoteFacts, type RemoteFactsProps } from "./system/remote-facts";
export { RemoteGroup, type RemoteGroupProps } from "./system/remote-group";
export { RemoteMount, type RemoteMountProps } from "./system/remote-mount";
export { RemotePackages, type RemotePackagesProps } from "./system/remote-packages";
export { RemoteReboot, type RemoteRebootProps } from "./system/remote-reboot";
export { RemoteRepository, type RemoteRepositoryProps } from "./system/remote-repository";
export { RemoteService, type RemoteServiceProps, ServiceState } from "./system/remote-service";
export { RemoteSysctl, type RemoteSysctlProps } from "./system/remote-sysctl";
export { RemoteUser, type RemoteUserProps } from "./system/remote-user";
export type { ServiceProgram } from "./system/service-program";
export type { Dependency } from "./terraform/dependencies";
export type { MetaArguments } from "./terraform/meta-arguments";
export { ModuleStack } from "./terraform/module-stack";
export type { Repeatable } from "./terraform/repetition";
