import { CORE, entryFor, isInstalled } from "../core";

// Imported first, so that a missing optional peer gets this message and not Node's.
const BINDINGS = `@${CORE}/provider-aws`;
if (!isInstalled(`${BINDINGS}/lib/instance`)) {
  throw new Error(`${entryFor()}/aws needs the AWS provider's bindings. Run: npm install ${BINDINGS}`);
}
