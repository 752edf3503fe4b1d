import { describePath } from "./table";

describePath("a rename");
