import {
  Content,
  RemoteGroup,
  RemoteMount,
  RemotePackages,
  RemoteReboot,
  RemoteRepository,
  RemoteSequence,
  RemoteService,
  RemoteSysctl,
  RemoteUser,
  ServiceState,
} from "cdktf-provision";
import { GridImage } from "cdktf-provision/grid";
import { oneVm } from "../support/grid-stack";
import { newStack, warningsOf } from "../support/synth";

const { UBUNTU_24_04, UBUNTU_20_04, ALPINE_3, UBUNTU_22_04_FULL } = GridImage;
const program = { command: ["app"] };
const unit = Content.text("[Install]\nWantedBy=a.target");
const key = Content.text(
  `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${"A".repeat(64)}\n-----END PGP PUBLIC KEY BLOCK-----\n`,
);

function warningsOn(vm, Step, props) {
  const { stack } = newStack();
  const disks = [{ size: 10, mountPoint: "/data" }];
  const host = oneVm({ mycelium: true, ssh: { client: "openssh" }, disks, ...vm })(stack);
  new Step(stack, "step", { host, ...props });
  return warningsOf(stack);
}

test.each([
  [
    {},
    { unit },
    "systemd, which the VM's image, GridImage.UBUNTU_24_04, lacks. GridImage.UBUNTU_22_04_FULL has it. On zinit, give program",
  ],
  [{ flist: UBUNTU_24_04.flist }, { state: ServiceState.MASKED }, "systemd, which"],
  [{}, { name: "backup.timer" }, "systemd, which"],
  [
    { image: ALPINE_3 },
    { program },
    "systemd or zinit, which the VM's image, GridImage.ALPINE_3, lacks. GridImage.UBUNTU_24_04 has it",
  ],
  [{ image: UBUNTU_20_04 }, {}, "systemd or zinit, which"],
])("a service that cannot work on the image is refused, with an image that works: %#", (vm, props, message) => {
  expect(() => warningsOn(vm, RemoteService, { name: "app", ...props })).toThrow(`web/step: this needs ${message}`);
  expect(warningsOn({ image: UBUNTU_22_04_FULL }, RemoteService, { name: "app", ...props })).toEqual([]);
});

test.each([
  ["the units of packages", UBUNTU_24_04, "UBUNTU_22_04_FULL", RemoteService, { name: "nginx" }],
  ["a reboot program", UBUNTU_24_04, "UBUNTU_22_04_FULL", RemoteReboot, {}],
  ["a boot that applies sysctl.d", UBUNTU_24_04, "UBUNTU_22_04_FULL", RemoteSysctl, { settings: { "vm.a": "1" } }],
  ["a boot that mounts fstab", UBUNTU_24_04, "UBUNTU_22_04_FULL", RemoteMount, { device: "/dev/vdb", path: "/a" }],
  ["apt or dnf", ALPINE_3, "UBUNTU_24_04", RemotePackages, { install: ["a"] }],
  ["apt or dnf", ALPINE_3, "UBUNTU_24_04", RemoteRepository, { name: "a", url: "https://example.com", key }],
  ["useradd and groupadd", ALPINE_3, "UBUNTU_24_04", RemoteUser, { name: "a" }],
  ["useradd and groupadd", ALPINE_3, "UBUNTU_24_04", RemoteGroup, { name: "a" }],
])("the lack of %s, which an earlier step could mend, is only a warning", (need, image, other, Step, props) => {
  expect(warningsOn({ image }, Step, props)).toEqual([
    expect.stringMatching(`needs ${need}, .* GridImage.${other} has it`),
  ]);
  expect(warningsOn({ image: GridImage[other] }, Step, props)).toEqual([]);
});

test.each([
  [{}, { program }],
  [{}, { name: "sshd" }],
  [{}, { unit, onlyIf: ["test -d /run/systemd/system"] }],
  [{ entrypoint: "/lib/systemd/systemd" }, { unit }],
  [{ flist: "https://example.com/own.flist" }, { unit }],
])("nothing is said of a service that works, or may: %#", (vm, props) => {
  expect(warningsOn(vm, RemoteService, { name: "app", ...props })).toEqual([]);
});

test("a member of a sequence is judged by the image of the sequence's host", () => {
  const { stack } = newStack();
  const host = new RemoteSequence(stack, "all", { host: oneVm({ mycelium: true, ssh: {} })(stack) });
  expect(() => new RemoteService(stack, "app", { host, name: "app", unit })).toThrow("UBUNTU_24_04, lacks");
});
