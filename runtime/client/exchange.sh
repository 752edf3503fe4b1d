# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Runs where Terraform does. One session on a machine's master. client/session.sh is the other end.
#
# A sender is a function that prints what the host is to read. Marked lines say how far the host got, so that a failure
# of ssh is never taken for a command's, nor the other way round.

. ./client/master.sh

MARK=cdktf-provision-session
# What comes before each line of the host's output.
prefix=
replies=
line_name=

# run_script SENDER
# Returns the script's status. Its replies are appended to the file $replies.
run_script() {
  size=$("$1" | wc -c)
  exchange converse "$1" "eval \"\$(head -c $((size)))\""
}

# upload NAME [FILE]
# Sends the file, or else the text, unless the name is empty. $CDKTF_SSH_READY is the resource that makes the work folder.
upload() {
  [ -n "$1" ] || return 0
  [ -r "${2:-/}" ] || fail "cannot read $2. Synthesize the stack again."
  store="umask 077; if cd .cdktf-provision/inbox 2>/dev/null; then cat >$1; else (exit 97); fi"
  exchange send "${2:-}" "echo $MARK:started; $store; echo $MARK:ended \$?" && return
  [ $? = 97 ] || fail "cannot write to the work folder on $ssh_host. Is the disk full?"
  fail "the work folder was wiped. To make it again, run:
terraform apply -replace=$CDKTF_SSH_READY"
}

# exchange converse SENDER REMOTE_COMMAND
# exchange send FILE REMOTE_COMMAND
exchange() {
  silences=0
  back_by=
  awaited=
  persistence=
  resent=
  while log_in || fail_to_log_in; do
    "$@" 7>&1
    case $outcome in started*" persist "*) persistence=${outcome#* persist } && persistence=${persistence%% *} && resent=lost ;; esac
    case $outcome in
    started*log-in-again*) log_out && resent=asked && persist && continue ;;
    started*reconnect*) come_back && continue ;;
    started*log-out*) log_out ;;
    started*"ended "*) log_out_if_crowded ;;
    started*) { [ -n "$persistence" ] && drop_master && persist && continue; } || { [ -n "$back_by" ] && come_back && continue; } || : ;;
    *) [ -z "$back_by" ] || { come_back && continue; } ;;
    esac
    case $outcome in
    started*"ended "*) return "${outcome##* }" ;;
    started*) fail "the connection to $ssh_host was lost. Apply again: that finishes or undoes what was under way." ;;
    esac
    # The script never began, or was stopped by the hangup as it did. Either way it is sent again.
    if ! has_master; then
      has_time || fail "cannot start a session on $ssh_host: ${outcome#unstarted}"
      rm -f "$machine/socket"
    elif echo "$outcome" | grep -q 'refused by peer'; then
      # sshd allows only so many sessions at once.
      sleep 0.1 2>/dev/null || sleep 1
    elif [ -n "$persistence" ]; then
      # The change may have taken the login's shell, which the undo gives back.
      has_time || fail_to_log_in
      drop_master
      sleep 1
    elif [ "$outcome" != unstarted ]; then
      fail "cannot start sh on $ssh_host: ${outcome#unstarted}"
    else
      # Dropbear sometimes drops a session that opens just as another closes.
      silences=$((silences + 1))
      [ "$silences" -lt 5 ] || fail "$ssh_host ends each session at once, with no message. Check the login's shell."
    fi
  done
}

# The host has said that it is about to go down, and wants the script again when it is back.
come_back() {
  case $outcome in *"ended "[1-9] | *"ended "[1-9][0-9]) return 1 ;; esac
  case $outcome in *"reconnect "*) asked=${outcome##*reconnect } && asked=${asked%% *} ;; *) asked=$awaited ;; esac
  # SECONDS/NAME. Each reboot has its own time, which starts when it is first asked for.
  if [ "$asked" != "$awaited" ]; then
    awaited=$asked
    back_by=$(($(date +%s) + ${asked%/*} + ${persistence:-0}))
  fi
  give_up_at=$back_by
  [ "$(date +%s)" -lt "$back_by" ] || fail "$ssh_host has not come back in time."
  drop_master
  sleep 2
}

# The host goes on by itself, and wants the script again on a new login. One that is shut out gets in after the undo.
persist() {
  back_by=
  give_up_at=$(($(date +%s) + persistence + $(seconds_in "${ssh_timeout:-5m}")))
}

fail_to_log_in() {
  [ -z "$persistence" ] || say "No login has confirmed the change, so the machine is to undo it by itself." >&2
  exit 1
}

send() { outcome=$(if [ -n "$1" ]; then session "$2" <"$1"; else send_text | session "$2"; fi); }

# Standard input stays open while this shell lives, and the host takes its end for a hangup.
converse() {
  line=$machine/line.$$.$line_name
  mkfifo "$line"
  # shellcheck disable=SC2094 # The first of these keeps the others from blocking.
  exec 6<>"$line" 4>"$line" 5<"$line" 6>&-
  rm "$line"
  # With exec, or the shell would keep a copy of the reading end, and a sender that nobody reads would wait for ever.
  (exec >&4 4>&- 5<&- 7>&- && "$1") &
  outcome=$(exec 4>&- <&5 5<&- && session "${resent:+resent=$resent; }$2")
  exec 4>&- 5<&-
}

# session REMOTE_COMMAND
# Prints how it went. The host's output goes to descriptor 7.
session() {
  # The master forwards the agent only if its own settings say so.
  through_master -T -A master "exec sh -c '$1'" 2>&1 7>&- | {
    progress=unstarted
    while IFS= read -r text; do
      case $progress:$text in
      *"$MARK:started") progress=started ;;
      unstarted*) progress="$progress $text" ;;
      *"$MARK:reply "*) printf '%s\n' "${text#*"$MARK:reply "}" >>"${replies:-/dev/null}" ;;
      *"$MARK:reconnect "*) progress="$progress reconnect ${text##* }" ;;
      *"$MARK:persist "*) progress="$progress persist ${text##* }" ;;
      *"$MARK:log-in-again") progress="$progress log-in-again" ;;
      *"$MARK:log-out") progress="$progress log-out" ;;
      *"$MARK:ended "*) progress="$progress ended ${text##* }" ;;
      *) printf '%s%s\n' "$prefix" "$text" >&7 ;;
      esac
    done
    printf '%s\n' "$progress"
  }
}

# A long script comes from Terraform in numbered variables, as a command that prints it. They leave the environment, which
# would otherwise be copied to every process.
take_text() {
  take_variables CDKTF_SSH_TEXT_
  printing=$taken
}

# take_variables PREFIX
take_variables() {
  taken=
  number=0
  while eval "part=\${$1$number:-}" && [ -n "$part" ]; do
    taken=$taken$part
    unset "$1$number"
    number=$((number + 1))
  done
}

send_text() { eval "$printing"; }

# fill ASSET VALUE...
# The asset is commands that print a text, with its parameters in the places that only Terraform could fill.
fill() {
  # This script is an asset too.
  local assets="${0%/*}" printer="$1"
  shift
  # shellcheck source=/dev/null
  . "$assets/$printer"
}
