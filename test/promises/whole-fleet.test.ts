import { describePath } from "./table";

describePath("a turn that waits for the fleet");
