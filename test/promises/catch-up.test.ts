import { describePath } from "./table";

describePath("a catch-up");
