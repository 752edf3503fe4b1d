import { describePath } from "./table";

describePath("a release");
