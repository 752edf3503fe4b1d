// Programs that release 0.2 applied, in part or more than once. Like the fixtures made from them, they are never edited.
import { Fn, TerraformCount, Token } from "cdktf";
import { Content, Delivery, Edit, RemoteCommand, RemoteFiles, RemoteService, SshHost } from "cdktf-provision";

const HOME = "/home/deploy";

export const checkedSet = (login, version: number) => (stack) => {
  const content = Content.text(`${version}`);
  new RemoteFiles(stack, "set", {
    host: new SshHost(stack, "box", login),
    files: {
      [`${HOME}/conf/main`]: { content, onChange: ['echo "changed to $(cat conf/main)" >>log'] },
      [`${HOME}/conf/only-in-${version}`]: content,
    },
    links: { [`${HOME}/conf/link`]: `only-in-${version}` },
    edits: { [`${HOME}/hosts`]: [Edit.block("ours", content)] },
    healthCheck: { inline: ["while [ -e /run/hold ]; do echo holding; sleep 0.1; done", "echo healthy >>log"] },
  });
};

/** Its two machines are two logins. */
export const rollingFleet = (login, version: number) => (stack) => {
  const count = TerraformCount.of(2);
  const user = Token.asString(Fn.element(["deploy", "guest"], count.index));
  const host = new SshHost(stack, "fleet", { ...login, count, identity: user, ssh: { ...login.ssh, user } });
  const inTurns = { host, batchSize: 1, healthCheck: { inline: ["test ! -e /run/broken"], timeout: "1s" } };
  new RemoteCommand(stack, "command", { ...inTurns, inline: [`echo command ${version} ${user} >>/tmp/log`] });
  new RemoteFiles(stack, "set", {
    ...inTurns,
    files: { [`/home/${user}/conf`]: Content.text(`${version}`) },
    afterFiles: [`echo set $(cat conf) ${user} >>/tmp/log`],
  });
};

export const watchedSets = (login) => (stack) => {
  const host = new SshHost(stack, "box", login);
  for (const delivery of [Delivery.PER_FILE, Delivery.BUNDLE]) {
    const folder = `${HOME}/${delivery}`;
    new RemoteFiles(stack, delivery, {
      host,
      delivery,
      detectDrift: true,
      files: { [`${folder}/file`]: { content: Content.text("ours"), onChange: [`echo ${delivery} >>log`] } },
      directories: { [`${folder}/data`]: { purge: true, exclude: ["*.log"] } },
      links: { [`${folder}/link`]: "file" },
      absent: [`${folder}/gone`],
      edits: { [`${HOME}/hosts`]: [Edit.block(delivery, Content.text("block")), Edit.line(`line of ${delivery}`)] },
    });
  }
};

export const service = (login, version: number) => (stack) => {
  const asRoot = { host: new SshHost(stack, "box", login), sudo: true };
  const set = new RemoteFiles(stack, "set", { ...asRoot, files: { "/etc/app/conf": Content.text(`${version}`) } });
  const unit = Content.text("[Service]\nExecStart=sleep infinity\n[Install]\nWantedBy=multi-user.target\n");
  new RemoteService(stack, "app", { ...asRoot, name: "app", unit, restartOn: [set] });
};
