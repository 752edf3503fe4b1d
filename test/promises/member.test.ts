import { describePath } from "./table";

describePath("a member");
