import { describePath } from "./table";

describePath("a canary");
