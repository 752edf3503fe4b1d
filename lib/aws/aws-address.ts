/** Which of an instance's addresses steps connect to. */
export enum AwsAddress {
  /** The public IPv4 address that EC2 assigns. */
  PUBLIC_IP = "public-ip",
  /** The address in the VPC: for a bastion, a VPN, or Terraform running inside. */
  PRIVATE_IP = "private-ip",
  /** The first IPv6 address. */
  IPV6 = "ipv6",
  /** The public DNS name. */
  PUBLIC_DNS = "public-dns",
  /** The private DNS name. */
  PRIVATE_DNS = "private-dns",
  /** An Elastic IP. Steps wait until it is associated. */
  ELASTIC_IP = "elastic-ip",
}

const NOT_PUBLIC =
  "Set associatePublicIpAddress: true, start the instance if it is stopped, or choose another AwsAddress.";

export const WHY_EMPTY: Record<AwsAddress, string> = {
  [AwsAddress.PUBLIC_IP]: `The instance has no public IP. ${NOT_PUBLIC}`,
  [AwsAddress.PRIVATE_IP]: "The instance has no private IPv4 address. In an IPv6-only subnet, use AwsAddress.IPV6.",
  [AwsAddress.IPV6]: "The instance has no IPv6 address. Set ipv6AddressCount: 1, in a subnet with an IPv6 range.",
  [AwsAddress.PUBLIC_DNS]: `The instance has no public DNS name, which needs a public IP and the VPC's enableDnsHostnames. ${NOT_PUBLIC}`,
  [AwsAddress.PRIVATE_DNS]: "The instance has no private DNS name. Set enableDnsSupport on the VPC.",
  [AwsAddress.ELASTIC_IP]: "The Elastic IP has no public address.",
};
