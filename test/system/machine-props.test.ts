import { RemoteGroup, RemoteMount, RemoteSysctl, RemoteUser } from "cdktf-provision";
import { on } from "../support/mistakes";
import { newStack } from "../support/synth";

const disk = { device: "/dev/vdb", path: "/data" };
const hash = `$6$salt$${"a".repeat(86)}`;

test.each([
  [RemoteGroup, { name: "a b" }, 'name "a b"'],
  [RemoteGroup, { name: "a", gid: 1.5 }, "gid 1.5 is not an id"],
  [RemoteUser, { name: "a", uid: -1 }, "uid -1 is not an id"],
  [RemoteUser, { name: "a", comment: "a:b" }, "with no colon"],
  [RemoteUser, { name: "a", absent: true, uid: 0 }, "absent cannot go together with uid"],
  [RemoteSysctl, {}, "Give settings or modules"],
  [RemoteSysctl, { settings: { "net/ipv4/ip_forward": "1" } }, 'Write it like "net.ipv4.ip_forward"'],
  [RemoteSysctl, { settings: { "net.ipv4.conf.*.rp_filter": "1" } }, "the key"],
  [RemoteSysctl, { modules: ["-r"] }, "modules[0]"],
  [RemoteMount, { ...disk, device: "vdb" }, 'Write it like "/dev/vdb"'],
  [RemoteMount, { ...disk, path: "data" }, "is not absolute"],
  [RemoteMount, { ...disk, format: true }, "format needs a type"],
  [RemoteMount, { ...disk, options: ["ro,noatime"] }, "one to an element"],
  [RemoteMount, { ...disk, options: ["noauto"] }, '"noauto" is not for a device that is mounted at boot'],
  [RemoteMount, { ...disk, deviceTimeout: "60" }, "is not a duration"],
])("refuses mistake %#", (Kind, props, message) => {
  expect(() => on(Kind)(props)).toThrow(message);
});

test.each(["hunter2", "$6$hunter2", hash.slice(0, -1), `${hash}\nroot:${hash}`, ""])(
  "what is not a whole hash is refused, and not shown: %#",
  (passwordHash) => {
    expect(() => on(RemoteUser)({ name: "a", passwordHash })).toThrow(/^(?!.*(hunter|aaa)).*is not a whole hash/s);
  },
);

test.each([
  [RemoteGroup, { name: "a", gid: 5 }, { name: "a" }, { name: "a", gid: 6 }, 'the id of the group "a"'],
  [RemoteUser, { name: "a" }, { name: "a", uid: 5 }, { name: "a", absent: true }, 'whether to have the user "a"'],
  [
    RemoteUser,
    { name: "a", passwordHash: hash },
    { name: "a", passwordHash: `${hash}\r\n` },
    { name: "a", passwordHash: "*" },
    'the password of "a"',
  ],
  [
    RemoteSysctl,
    { settings: { "a.b": "1 2" } },
    { settings: { "a.b": " 1\t2\n" } },
    { settings: { "a.b": "" } },
    'the value of "a.b"',
  ],
  [RemoteMount, disk, { ...disk, path: "/data/" }, { ...disk, options: ["ro"] }, 'the options at "/data"'],
])("two steps agree or are refused: %#", (Kind, first, agreeing, other, message) => {
  const { stack, host } = newStack();
  const add = (id: string, props) => new Kind(stack, id, { host, ...props });
  add("first", first);
  add("agreeing", agreeing);
  expect(() => add("other", other)).toThrow(message);
});
