import { TerraformStack } from "cdktf";
import { Content } from "cdktf-provision";
import { files } from "../support/mistakes";
import { jsonOf } from "../support/synth";

test("content does not change when its data later does", () => {
  const data = { list: ["a"] };
  const content = Content.json(data);
  const digestOf = () => jsonOf(TerraformStack.of(files({ files: { "/a": content } }))).resource.null_resource;
  const before = digestOf();
  data.list.push("b");
  expect(digestOf()).toEqual(before);
});
