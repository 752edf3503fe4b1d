/** What every host takes. */
export interface HostOptions {
  /**
   * Whether to wait for cloud-init, where the machine has it, and to fail if it failed.
   *
   * cloud-init's exit status 2 only gives a warning.
   *
   * @default true
   */
  readonly waitForCloudInit?: boolean;

  /**
   * Whether a step that leaves the code, or is destroyed, is removed from the machine, as its `removalPolicy` says.
   *
   * It needs a login by `privateKeyPath` or the agent, and sudo with no password for a step that uses sudo. A machine
   * goes by the last policy that has reached it.
   *
   * - A lone step keeps its `confirmLogin` for its removal. Its `healthCheck` does not run. A fleet's machines take
   *   turns, singly without `batchSize`.
   * - If a step outside a sequence could be taking over what a member had, that member's removal waits until all steps
   *   have run, and has a turn of its own.
   * - A machine or a whole sequence that leaves is drained by `beforeChange`, if it has a member to remove. Nothing is
   *   left to serve, so `healthCheck` and `afterChange` do not run. A sequence that later comes back is a new one, and
   *   its commands run again.
   * - A new sequence with `afterChange` removes the members of any that have left that machine, as its own.
   * - If a step's own commands, or that `beforeChange`, fail in a removal, so does the apply. The next one goes on even
   *   so.
   * - The change of a killed step that then leaves the code is undone only under `RemovalPolicy.DESTROY`. Let a killed
   *   sequence finish before you delete it, or its run is undone only when another step meets one of its members.
   * - A machine must keep its key in a fleet, since Terraform cleans up after a key that leaves. The plan refuses a new
   *   key, and prints the way on. If the `identity` comes from a resource or a module of the stack, keys are
   *   noted only in an apply that makes a machine. Change no key in such an apply, or of a machine that has joined since.
   *
   * On `terraform destroy`:
   *
   * - A machine or a bastion that does not answer in 20 seconds is passed over. Any other failure fails the destroy.
   *   The built-in client asks your `ssh` which it was, so without OpenSSH 8.4 every failure is passed over.
   * - Removals have no fixed order with `onDestroy` commands, or with what is in a step's `dependsOn`. Put what it
   *   takes to reach the machine in the host's `dependsOn`.
   * - A step that is destroyed with `-target` is removed by the next apply, or by a whole destroy.
   *
   * @default false
   */
  readonly removeOrphans?: boolean;

  /**
   * Whether a plan logs in, and says what the apply will do on each machine. It needs the provider
   * `hashicorp/external`.
   *
   * The report is a warning, and does not change the plan's exit status. Terraform prints it again after the apply. It
   * lists machines with the same report once, leaves out those that are held back, and names one that does not answer.
   * It begins with any run that an earlier apply has left open. The apply looks again, and does what is needed then.
   *
   * It cannot know:
   *
   * - What earlier steps will do. A step that needs their work says "after" that, "checked after", or "cannot be
   *   checked yet". A `check` or an `onlyIf` gives its present answer. A set that leaves may list a file that another
   *   set will take over first.
   * - Whether a command's `unless` will skip it, what a new archive holds, or what a kind other than a set will remove.
   * - A `check`, an `onlyIf` or an edit that has a sensitive value, or a step with over 60 kB of text with tokens.
   * - What a destroy does, or a machine that leaves a fleet.
   * - A value from a resource. A step that uses one is listed in a second warning. While that value, or the machine's
   *   address or identity, is unknown, Terraform says "known after apply".
   *
   * Until the next apply, the state holds the report and what the machine was asked: paths, digests, and the text with
   * tokens of settings, checks and edits, unless that is sensitive. It holds no file's content. The question travels as
   * an argument of a local process.
   *
   * @default false
   */
  readonly preview?: boolean;
}
