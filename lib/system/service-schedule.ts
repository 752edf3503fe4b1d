import { refuse, show } from "../errors";
import { sha256 } from "../terraform/ids";
import { Text } from "../terraform/text";
import { type Claim, known } from "./claims";

const EXAMPLES = 'Write it like "daily", "*:0/15" or "Mon..Fri 02:30".';
const CRON = /^\s*([\d*][\d*,/-]*\s+){2}\S+\s+\S+\s+\S|^\s*@[a-z]/;

/** Refuses what no systemd takes. The host asks its own about the rest, and about what tokens add. */
export function checkSchedule(schedule: string): void {
  const sketch = Text.of(schedule, "schedule").sketch("1");
  if (!sketch.trim()) refuse(`schedule is empty. ${EXAMPLES}`);
  if (CRON.test(sketch)) {
    refuse(
      `schedule ${show(schedule)} is written for cron. Write it for systemd: "30 2 * * 1" is "Mon 02:30", "*/15 * * * *" is "*:0/15", and "@daily" is "daily".`,
    );
  }
  if (/\p{Cc}/u.test(sketch)) refuse(`schedule ${show(schedule)} has a control character. ${EXAMPLES}`);
}

/** Those of `runtime/kinds/system/service-timer.sh`. */
export function timerClaims(service: string | undefined, schedule: string, state: string, enabled: boolean): Claim[] {
  const timer = service?.replace(/\.service$/, ".timer");
  const text = known(schedule);
  return [
    ["unit", timer, text === undefined ? undefined : sha256(`schedule ${text}`)],
    ["service", timer, state],
    ["boot", timer, `${enabled}`],
  ];
}
