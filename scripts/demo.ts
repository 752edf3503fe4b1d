// What `npm start` shows: a bad change is undone on one machine, and then on a whole fleet.
import { Lab } from "../test/support/lab";
import { showFleet } from "./demo/fleet";
import { showOneMachine } from "./demo/one-machine";

const lab = new Lab();
process.once("SIGINT", () => void lab.end().finally(() => process.exit(130)));
showOneMachine(lab)
  .then(() => showFleet(lab))
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(() => lab.end());
