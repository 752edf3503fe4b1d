/** Which of a VM's addresses steps connect to. From `cdktf-provision/grid`. */
export enum GridAddress {
  /** The public IPv4 address. */
  PUBLIC_IPV4 = "public-ipv4",
  /** The public IPv6 address. */
  PUBLIC_IPV6 = "public-ipv6",
  /** The Mycelium address. The machine that runs Terraform must run Mycelium. */
  MYCELIUM = "mycelium",
  /** The planetary address. The machine that runs Terraform must run Yggdrasil. */
  PLANETARY = "planetary",
  /** The address on the network. The machine that runs Terraform must have its WireGuard tunnel up. */
  WIREGUARD = "wireguard",
}
