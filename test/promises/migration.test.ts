import { describePath } from "./table";

describePath("a migration");
