// Imported first, so that a missing optional peer gets this message and not Node's.
try {
  require.resolve("@cdktf/provider-aws/lib/instance");
} catch {
  throw new Error("cdktf-provision/aws needs the AWS provider's bindings. Run: npm install @cdktf/provider-aws@21");
}

export {};
