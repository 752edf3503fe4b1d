import { describePath } from "./table";

describePath("a host name");
describePath("a swap file");
