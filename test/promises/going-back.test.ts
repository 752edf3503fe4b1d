import { describePath } from "./table";

describePath("a fleet that goes back");
