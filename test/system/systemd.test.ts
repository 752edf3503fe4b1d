import { TerraformVariable } from "cdktf";
import {
  Content,
  RemoteFiles,
  RemoteResource,
  RemoteService,
  RemovalPolicy,
  SshClient,
  SshHost,
} from "cdktf-provision";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

const SLEEPS = "[Service]\nExecStart=/bin/sleep infinity\n";
const AT_BOOT = "[Install]\nWantedBy=multi-user.target\n";
const CRASH_LOOP = "[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sleep 2\nRestart=always\nRestartSec=0\n";
const ear = (path: string) => Content.text(`[Socket]\nListenStream=${path}\n[Install]\nWantedBy=sockets.target\n`);
const runs = (command: string) => Content.text(`[Service]\nExecStart=/bin/sh -c '${command}'\n${AT_BOOT}`);
const removalPolicy = RemovalPolicy.DESTROY;

guestTest(
  "units with a past come up or say why not, a bad change is undone, and a removal takes only what was made",
  async (lab) => {
    const guest = await Guest.start(lab);
    await guest.sh(`cd /lib/systemd/system
      for name in brief@ formal masked idle; do printf '${SLEEPS}${AT_BOOT}' >$name.service; done
      printf '${SLEEPS}' >ear.service
      ln -s formal.service nick.service; ln -s /dev/null /etc/systemd/system/masked.service
      systemctl enable --runtime --now brief@one`);
    const project = new Project(lab);
    // With ten steps at once on one emulated processor, systemctl can time out.
    project.env.TF_CLI_ARGS_apply = "-parallelism=3";
    const services = (all: (token: (text: string) => Content, asRoot) => object) => (stack) => {
      // The built-in client gives systemctl a terminal.
      const ssh = { ...guest.props.ssh, client: SshClient.BUILT_IN };
      const asRoot = { host: new SshHost(stack, "box", { ...guest.props, ssh, removeOrphans: true }), sudo: true };
      const nothing = new TerraformVariable(stack, "nothing", { default: "" }).stringValue;
      for (const [name, props] of Object.entries(all((text) => Content.text(text + nothing), asRoot))) {
        new RemoteService(stack, name, { ...asRoot, name, ...props });
      }
    };
    const lasting = (asRoot, version: number) => {
      const stack = asRoot.host.node.scope;
      const own = new RemoteResource(stack, "own", {
        ...asRoot,
        check: [`grep -qsx ${version} /etc/own`],
        apply: [`echo ${version} >/etc/own`],
      });
      const program = Content.text(version === 1 ? "exec sleep infinity" : "exit 1");
      const set = new RemoteFiles(stack, "set", { ...asRoot, files: { "/etc/program": program } });
      return {
        "brief@one": { removalPolicy },
        nick: { removalPolicy },
        follower: { unit: runs("cat /etc/own >>/etc/met; exec sleep infinity"), restartOn: [own], removalPolicy },
        static: { unit: Content.text("[Service]\nExecStart=/bin/sh /etc/program\n"), restartOn: [set] },
      };
    };
    // Prints a line for each unit, like "active enabled".
    const states = (units: string) =>
      guest.sh(`systemctl show -p ActiveState,UnitFileState --value ${units} | xargs -n 2`);
    const web = { unit: runs("echo up >>/etc/web; exec sleep infinity") };

    const first = await project.failToApply(
      services((token, asRoot) => ({
        ...lasting(asRoot, 1),
        web,
        shaky: { unit: Content.text(CRASH_LOOP + AT_BOOT) },
        "ear.socket": { unit: ear("/run/a") },
        masked: {},
        empty: { unit: token("") },
      })),
    );
    expect([...first.matchAll(/warning: (\S+) will not start at boot/g)].map(([, name]) => name)).toEqual([
      "static.service",
    ]);
    expect(first).toMatch(/web_run\w*: Creation complete/);
    expect(first).toMatch(/follower_run\w*: Creation complete/);
    expect(first).toContain("masked.service is masked by");
    expect(first).toContain("the text of the unit empty.service is empty");
    expect(first).toContain("shaky.service did not stay up");
    expect(await states("brief@one formal ear.socket")).toBe("active enabled\n".repeat(3));
    expect(
      await guest.sh(
        "systemctl start ear.service; systemctl is-active shaky || :; find /etc/systemd -name 'empty*' -o -name 'shaky*'",
      ),
    ).toBe("inactive\n");

    const second = await project.failToApply(
      services((token, asRoot) => ({
        ...lasting(asRoot, 2),
        web: { unit: Content.text(`[Service]\nType=oneshot\nExecStart=/bin/false\n${AT_BOOT}`) },
        rival: { name: "static", unit: token(SLEEPS + AT_BOOT) },
        "ear.socket": { unit: ear("/run/b") },
        idle: { healthCheck: { stableFor: "0s", inline: ["false"], timeout: "1s" } },
      })),
    );
    expect(second).toContain("this would replace /etc/systemd/system/static.service, against what test/static wants");
    expect(second).toMatch(/web.service did not start.*put the old \S+ back.*starting web.service again/);
    expect(second).toMatch(/static.service did not stay up.*its change stays. Make both members of one RemoteSequence/);
    expect(second).toMatch(/starting idle.service.*running healthCheck/);
    expect(first + second).not.toContain("\x1b[");
    expect(await states("web idle ear.socket ear.service")).toBe(
      "active enabled\ninactive disabled\nactive enabled\nactive static\n",
    );
    expect(await guest.sh("cat /etc/met; grep -o '/run/[ab]$' /proc/net/unix")).toBe("1\n2\n/run/b\n");

    const { output } = await project.apply(services(() => ({ web })));
    expect(output).toContain("brief@one.service is not stopped");
    expect(await states("brief@one formal")).toMatch(/^active \S+\ninactive disabled\n$/);
    expect(await guest.sh("cat /etc/web; systemctl is-active follower || :; find /etc/systemd -name 'follower*'")).toBe(
      "up\nup\ninactive\n",
    );
  },
  1_800_000,
);
