import { describePath } from "./table";

describePath("a lone set");
describePath("a lone step of a user's own kind");
