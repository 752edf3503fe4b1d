import { describePath } from "./table";

describePath("a turn");
