export { CloudInit, type CloudInitProps } from "./cloud-init/cloud-init";
export type { CommandOptions } from "./commands/command-options";
export { LocalCommand, type LocalCommandOptions, type LocalCommandProps } from "./commands/local-command";
export { RemoteCommand, type RemoteCommandOptions, type RemoteCommandProps } from "./commands/remote-command";
export { Content } from "./content/content";
export type {
  DirectoryOptions,
  EachFileOptions,
  FileOptions,
  FileSetOptions,
  OwnershipOptions,
} from "./content/file-options";
export { Delivery } from "./files/delivery";
export { RemoteFiles, type RemoteFilesProps } from "./files/remote-files";
export { BaseHost } from "./hosts/base-host";
export type { Host } from "./hosts/host";
export { sshConfig } from "./hosts/ssh-config";
export { SshHost, type SshHostProps } from "./hosts/ssh-host";
export type { Commands, InlineCommands, OneScript, OnFailure, SeveralScripts } from "./provisioners/commands";
export { Connection, type SshConnectionOptions, type WinrmConnectionOptions } from "./provisioners/connection";
export {
  type FileProvisionerOptions,
  type LocalExecOptions,
  Provisioner,
  type ProvisionerOptions,
  type RemoteProvisionerOptions,
} from "./provisioners/provisioner";
export type { BastionOptions, ProxyOptions, SshCredentials, SshOptions } from "./provisioners/ssh-options";
export type { Dependency } from "./terraform/dependencies";
export type { MetaArguments } from "./terraform/meta-arguments";
export type { Repeatable } from "./terraform/repetition";
