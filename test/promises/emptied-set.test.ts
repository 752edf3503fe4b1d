import { describePath } from "./table";

describePath("an emptied set");
