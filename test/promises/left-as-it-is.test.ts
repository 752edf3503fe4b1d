import { describePath } from "./table";

describePath("a run that is left as it is");
