import { isIPv4 } from "node:net";
import { Token } from "cdktf";
import { refuse, show } from "../errors";
import { literal, Text } from "../terraform/text";

// The provider, its client and the nodes enforce these, mostly during an apply. Tokens pass.

/** The elements of a list, unless only Terraform knows them. */
export function knownItems<T>(list: readonly T[] | undefined): readonly T[] {
  return list === undefined || Token.isUnresolved(list) ? [] : list;
}

export function isKnown(value: number | undefined): value is number {
  return value !== undefined && !Token.isUnresolved(value);
}

export function checkName(what: string, name: string, longest = 36): void {
  const given = Text.of(name, what);
  const shown = show(given.sketch());
  if (!/^\w+$/.test(given.sketch("x"))) {
    refuse(
      `${what} ${shown} can have only letters, digits and _. Write ${show(given.sketch().replace(/[^\w<>]/g, "_") || "my_name")}.`,
    );
  }
  if (given.sketch("").length > longest) refuse(`${what} ${shown} is too long. Use at most ${longest} characters.`);
}

export function checkRange(what: string, value: number | undefined, least: number, most = Infinity, unit = ""): void {
  if (Token.isUnresolved(value) || (Number.isInteger(value) && value! >= least && value! <= most)) return;
  refuse(
    `${what} is ${show(value)}. Give a whole number ${unit && `of ${unit} `}from ${least}${most === Infinity ? " up" : ` to ${most}`}.`,
  );
}

/** The value stays out of the message: these are keys. */
export function checkHex(what: string, value: string | undefined, digits: number): void {
  const known = literal(value);
  if (known !== undefined && !new RegExp(`^[0-9a-fA-F]{${digits}}$`).test(known)) {
    refuse(`${what} is not ${digits} hex digits. Make one with: openssl rand -hex ${digits / 2}`);
  }
}

export function checkIpRange(ipRange: string): void {
  const known = Text.of(ipRange, "ipRange").known;
  if (known === undefined) return;
  const [address] = known.split("/");
  const whole = `${(isIPv4(address) ? address : "10.1").split(".", 2).join(".")}.0.0/16`;
  if (known !== whole) {
    refuse(`ipRange ${show(known)} is not a /16, from which each node gets a /24. Write ${show(whole)}.`);
  }
}

export function checkPrivateIp(what: string, ip: string | undefined, ipRange: string): void {
  const known = literal(ip);
  if (known === undefined) return;
  const [first, second, subnet, host] = known.split(".").map(Number);
  const range = literal(ipRange) ?? `${first}.${second}.0.0/16`;
  if (
    isIPv4(known) &&
    range === `${first}.${second}.0.0/16` &&
    [subnet, host].every((octet) => octet >= 2 && octet <= 254)
  ) {
    return;
  }
  refuse(
    `${what} ${show(known)} is not a VM's address in ${show(range)}. Its last two numbers must be from 2 to 254, in the node's /24.`,
  );
}
