// One templated file for each name in a list variable: by cloud-init, which needs no SSH, and then over SSH.
import { App, TerraformIterator, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { CloudInit, Content, RemoteFiles } from "cdktf-provision";
import { AwsHost } from "cdktf-provision/aws";
import { awsSettings } from "../aws-settings";

const app = new App();
const stack = new TerraformStack(app, "aws-files");

const folder = new TerraformVariable(stack, "folder", { type: "string", default: "/home/ubuntu/sites" });
const names = new TerraformVariable(stack, "names", { type: "list(string)", default: ["api", "blog"] });
const name = TerraformIterator.fromList(names.listValue);
const content = Content.template(`${__dirname}/vhost.tftpl`, { name: name.key });

// A change to these replaces the instance.
const cloudInit = new CloudInit().addEach("vhosts", name, { path: `/etc/sites/${name.key}.conf`, content });
const host = new AwsHost(stack, "web", { ...awsSettings(stack), cloudInit });

// A change to these sends only what changed.
const sites = new RemoteFiles(stack, "sites", { host, afterFiles: [`ls '${folder.stringValue}'`] });
sites.addEach("vhosts", name, { path: `${folder.stringValue}/${name.key}.conf`, content });

new TerraformOutput(stack, "login", { value: host.sshCommand });

app.synth();
