import { describePath } from "./table";

describePath("a Compose project");
