import { TerraformOutput } from "cdktf";
import { CloudInit, Content, RemoteFiles, SshHost } from "cdktf-provision";
import { Guest } from "../support/guest";
import { guestTest } from "../support/needs";
import { Project } from "../support/project";

guestTest(
  "a real first boot installs a package, then the files that it also ships; a set waits for all of it",
  async (lab) => {
    const cloudInit = new CloudInit({
      packages: ["nginx"],
      deferFiles: true,
      config: { users: [{ name: "app" }], locale: "C.UTF-8", apt: { preserve_sources_list: true } },
      files: {
        "/etc/app/config.json": { content: Content.json({ port: 8080 }), owner: "app", mode: "0600" },
        "/etc/nginx/sites-available/app": Content.text('server { listen 80; return 200 "first boot\\n"; }\n'),
        "/etc/nginx/proxy_params": Content.text("# ours\n"),
        "/home/app/note": Content.text(""),
      },
      directories: { "/var/lib/app": { owner: "app", folderMode: "0750" } },
      links: { "/etc/nginx/sites-enabled/app": "../sites-available/app" },
      absent: ["/etc/nginx/sites-enabled/default"],
      commands: ["systemctl reload nginx"],
    });
    const rendering = new Project(lab);
    await rendering.apply((stack) => new TerraformOutput(stack, "data", { value: cloudInit.userDataBase64() }));
    const guest = await Guest.start(lab, Buffer.from(rendering.outputs.data, "base64"));

    const { output } = await new Project(lab).apply((stack) => {
      const files = { "/etc/app/later": { content: Content.text(""), owner: "app" } };
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", guest.props),
        sudo: true,
        files,
        validate: ["nginx -t"],
      });
    });
    expect(output).toContain("waiting for cloud-init");
    expect(await guest.sh("cloud-init schema --system 2>&1")).toContain("Valid cloud-config");
    const facts =
      "curl -s localhost; cat /etc/nginx/proxy_params; stat -c '%U %a' /etc/app/config.json /var/lib/app /etc/app/later; stat -c %U /home/app";
    expect(await guest.sh(facts)).toBe("first boot\n# ours\napp 600\napp 750\napp 644\napp\n");
  },
  900_000,
);
