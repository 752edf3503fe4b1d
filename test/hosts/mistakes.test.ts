import { TerraformIterator } from "cdktf";
import { newStack } from "../support/synth";

test.each([
  [() => newStack({ address: "root@203.0.113.7" }), "web/box: address"],
  [() => newStack({ count: 2, forEach: TerraformIterator.fromList([]) }), "count and forEach are both given"],
  [() => newStack({ ssh: { privateKey: "~/.ssh/id_ed25519" } }), "For a file, use privateKeyPath"],
  [() => newStack({ ssh: { privateKeyPath: "~/.ssh/id_ed25519.pub" } }), "is a public key"],
  [() => newStack({ ssh: { port: 70000 } }), "ssh.port is 70000"],
  [() => newStack({ ssh: { timeout: "5 minutes" } }), "is not a duration"],
  [
    () => newStack({ ssh: { client: "built-in", hostKey: "ecdsa-sha2-nistp256 AAAA", bastion: { address: "jump" } } }),
    "cannot be used with a bastion",
  ],
  [() => newStack({ ssh: { client: "built-in", options: { A: "b" } } }), "Remove client: SshClient.BUILT_IN"],
  [() => newStack({ ssh: { client: "openssh", options: { ControlPath: "b" } } }), "is set by the library"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});
