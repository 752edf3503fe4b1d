import { readFileSync } from "node:fs";
import { LocalBackend, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemotePackages, RemoteService, RemoteUser, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { jsonOf, newStack } from "../support/synth";
import { ThrowawayHost } from "../support/throwaway-host";

const unit = (command: string) =>
  Content.text(`[Service]\nExecStart=${command}\n[Install]\nWantedBy=multi-user.target`);

function both(Step, first, second) {
  const { stack, host } = newStack({ count: 2 });
  new Step(stack, "first", { host, ...first });
  new Step(stack, "second", { host, ...second });
  return jsonOf(stack);
}

test.each([
  ['whether to have the package "a"', RemotePackages, { install: ["a=1"] }, { remove: ["a"] }],
  ['the version of "a"', RemotePackages, { install: ["a=1"] }, { install: ["a=2"] }],
  ['the shell of "a"', RemoteUser, { name: "a", shell: "/bin/sh" }, { name: "a", shell: "/bin/bash" }],
  ['the home of "a"', RemoteUser, { name: "a", home: "/a" }, { name: "a", home: "/b", onlyOn: 1 }],
  [
    'the text of the unit "a.service"',
    RemoteService,
    { name: "a", unit: unit("a") },
    { name: "a.service", unit: unit("b") },
  ],
])("synth refuses two steps that disagree on %s", (subject, Step, first, second) => {
  expect(() => both(Step, first, second)).toThrow(`web/second: web/first disagrees on ${subject}`);
});

test.each([
  [RemotePackages, { install: ["a=1"] }, { install: ["a", "a=1-2"] }],
  [RemotePackages, { install: ["a"], onlyOn: 0 }, { remove: ["a"], onlyOn: 1 }],
  [RemoteUser, { name: "a", home: "/a", groups: ["x"] }, { name: "a", home: "/a/", groups: ["y"], shell: "/bin/sh" }],
  [RemoteService, { name: "a", unit: unit("a") }, { name: "a", unit: unit("a") }],
  [RemoteService, { name: "a", unit: unit("a") }, { name: "a" }],
])("synth takes compatible pair %#", (Step, first, second) => {
  expect(() => both(Step, first, second)).not.toThrow();
});

rootTest.onEach("shell")(
  "a user has the groups and keys of all its steps, whatever their stack and login",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const as = await machine.startSshd();
    await machine.sh("for group in one two three; do groupadd $group; done; usermod -p '*' -s /bin/sh root");
    const keys = {};
    for (const word of ["one", "two", "three"]) {
      keys[word] = readFileSync(`${await lab.newKey()}.pub`, "utf8").replace(/test\n/, word);
    }
    const wants = (...words: string[]) => ({ groups: words, authorizedKeys: words.map((word) => keys[word]) });
    const users = (login: string, all: Record<string, object>) => (stack) => {
      const host = new SshHost(stack, "box", as(login));
      // Only the host learns this name.
      const token = new TerraformVariable(stack, "name", { default: "web" }).stringValue;
      for (const [id, props] of Object.entries(all)) {
        new RemoteUser(stack, id, { host, sudo: true, name: id === "b" ? token : "web", ...props });
      }
    };
    const facts = () =>
      machine.sh(
        "id -Gn web | xargs -n 1 | sort | xargs; awk '/^ssh/ { print $3 }' ~web/.ssh/authorized_keys | sort | xargs",
      );
    const [project, other] = [new Project(lab), new Project(lab)];
    const elsewhere = (props) => (stack) => {
      other.folder = `${other.outdir}/stacks/other`;
      const second = new TerraformStack(stack.node.root, "other");
      new LocalBackend(second, { path: "terraform.tfstate" });
      users("root", { c: props })(second);
    };

    await project.apply(users("deploy", { a: { ...wants("one"), shell: "/bin/sh" }, b: wants("two") }));
    await other.apply(elsewhere(wants("three", "one")));
    expect(await facts()).toBe("one three two web\none three two\n");

    await project.apply(users("deploy", { a: { shell: "/bin/sh" }, b: wants() }));
    expect(await facts()).toBe("one three web\none three\n");

    const refusal = await other.failToApply(elsewhere({ shell: "/bin/bash" }));
    expect(refusal).toContain("this would change the shell of web, against what test/a wants");
    await machine.sh(/sudo (rm \S+)/.exec(refusal)![1]);
    await other.apply();
    expect(await machine.sh("getent passwd web | cut -d : -f 7")).toBe("/bin/bash\n");
  },
);
