import { describePath } from "./table";

describePath("a confirmed run");
