import { RemotePackages, RemoteReboot, RemoteService, RemoteUser } from "cdktf-provision";
import { builtIn, files, on } from "../support/mistakes";

test.each([
  [() => on(RemoteReboot, builtIn)({}), "RemoteReboot needs your own ssh"],
  [() => on(RemotePackages)({ install: ["nginx curl"] }), 'install[0] "nginx curl"'],
  [() => on(RemotePackages)({ install: ["a=1"], remove: ["a"] }), "in both install and remove"],
  [() => on(RemoteUser)({ name: "a", authorizedKeys: ["~/.ssh/id.pub"] }), "is not a public key"],
  [() => on(RemoteService)({ name: "a", restartOn: [files({})] }), "is not a step on this host"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});
