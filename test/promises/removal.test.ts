import { describePath } from "./table";

describePath("a removal");
