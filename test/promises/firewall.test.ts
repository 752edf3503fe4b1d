import { describePath } from "./table";

describePath("a firewall");
