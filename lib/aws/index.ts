import "./bindings";

export { AwsAddress } from "./aws-address";
export { AwsHost, type AwsHostOptions, type AwsHostProps } from "./aws-host";
