export * from "./public";
export { type Registry, RemoteCompose, type RemoteComposeProps } from "./kinds/remote-compose";
export { type FirewallRule, RemoteFirewall, type RemoteFirewallProps } from "./kinds/remote-firewall";
export { RemoteHostname, type RemoteHostnameProps } from "./kinds/remote-hostname";
export { type GitSource, RemoteRelease, type RemoteReleaseProps } from "./kinds/remote-release";
export { RemoteSwap, type RemoteSwapProps } from "./kinds/remote-swap";
