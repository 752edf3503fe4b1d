# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # The settings assign the name, and service.sh reads the answers.
# zinit 0.2 as the manager of service.sh. It starts at boot each file that is in /etc/zinit itself, so a service that is not
# enabled has its file in a folder below. It reads a file only when it is told to monitor a service that it does not know.

. ./kinds/system/system.sh

AT_BOOT=/etc/zinit
NOT_AT_BOOT=/etc/zinit/not-at-boot

zinit_begin() {
  zinit list >/dev/null 2>&1 || fail "the host does not run systemd, and its zinit does not answer."
  [ -e "$job/program" ] || [ ! -e "$unit_text" ] || fail "the host runs zinit, and unit is for systemd. Give program."
  [ "$state" != masked ] || fail "the host runs zinit, which has no masks. Use ServiceState.STOPPED."
  case $name in *\\*) false ;; *.service) ;; *) false ;; esac || fail "the host runs zinit, and $name is a name for systemd."
  name=${name%.service}
  # It may hold secrets.
  file_mode=600
  zinit_survey_enablement
}

zinit_survey_enablement() {
  if [ -e "$AT_BOOT/$name.yaml" ] || [ -L "$AT_BOOT/$name.yaml" ]; then
    enablement=enabled file=$AT_BOOT/$name.yaml
  elif [ -e "$NOT_AT_BOOT/$name.yaml" ]; then
    enablement=disabled file=$NOT_AT_BOOT/$name.yaml
  else
    enablement=not-found file=$NOT_AT_BOOT/$name.yaml
    [ "$enabled" != true ] || file=$AT_BOOT/$name.yaml
  fi
}

zinit_survey() {
  unit_id=$name fragment=$file load_state=not-found needs_reload=no can_reload=yes unit_type='' unit_result=''
  [ ! -f "$file" ] || load_state=loaded
  ! grep -qsE '^oneshot: *true' "$file" || unit_type=oneshot
  invocation=0 zinit_state='' zinit_target=''
  while read -r key value; do
    case $key in pid:) invocation=$value ;; state:) zinit_state=$value ;; target:) zinit_target=$value ;; esac
  done <<END
$(zinit status "$name" 2>/dev/null)
END
  [ "$invocation" = 0 ] || [ -d "/proc/$invocation" ] || zinit_state=Gone
  case $zinit_target:$invocation:$zinit_state:$unit_type in
  :* | Down:0:* | Down:*:Gone:*) active_state=inactive ;;
  Down:*) active_state=deactivating ;;
  *:[1-9]*:Running:*) active_state=active ;;
  *:Success:oneshot) active_state=inactive unit_result=success ;;
  *:Failure:* | *Error*:oneshot) active_state=failed ;;
  *) active_state=activating ;;
  esac
}

zinit_reread() { :; }

zinit_warn() { [ ! -L "$file" ] || [ "$enabled" = false ] || wont_start_at_boot "zinit passes over the link $file."; }

# zinit has no user, and its versions split "exec" differently. So a shell sets the program up, from one variable, and only
# after root's rights are gone: the user's LD_LIBRARY_PATH must not reach a program of root's. It sleeps first,
# since zinit 0.2.5 misses the end of a process that ends at once, and then holds on to the service until a reboot.
zinit_render() {
  start='/bin/sh -c'
  [ -z "$user" ] || start="/bin/sh -c 'USER=$user LOGNAME=$user HOME=~$user; export USER LOGNAME HOME; exec $(becoming_user) \"\$0\"'"
  printf 'exec: ' && escaped "$start 'eval \"\$CDKTF_PROVISION_PROGRAM\"'" "\"\\" ''
  printf '\nenv:\n  PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n  CDKTF_PROVISION_PROGRAM: '
  escaped "unset CDKTF_PROVISION_PROGRAM; sleep 0.5; cd $(shell_words "$folder") && export PATH $(with_environment shell_words) && exec $(with_command shell_words)" "\"\\" ''
  echo
  ! is_job || echo 'oneshot: true'
}

# Both become the program, so that zinit's signals reach it. BusyBox's setpriv cannot change the user.
becoming_user() {
  if /usr/bin/setpriv --help 2>&1 | grep -q reuid; then
    echo "/usr/bin/setpriv --reuid $user --regid \"\$(id -g $user)\" --init-groups /bin/sh -c"
  else
    echo "su -s /bin/sh $user -c"
  fi
}

# The space at the end keeps a word's last newline.
shell_words() { for word do printf "'%s" "$(printf '%s.' "$word" | LC_ALL=C sed "s/'/'\\\\''/g; \$s/\\.\$/' /")"; done; }

move_to() {
  [ "$file" != "$1/$name.yaml" ] && [ -e "$file" ] || return 0
  mkdir -p "$1"
  mv -f "$file" "$1"
  flush "$1" "${file%/*}"
  zinit_survey_enablement
  fragment=$file
}

zinit_enable() { move_to "$AT_BOOT"; }

zinit_disable() { move_to "$NOT_AT_BOOT"; }

zinit_restore_links() { case $old_enablement in enabled) zinit_enable ;; disabled) zinit_disable ;; esac }

# "monitor" succeeds before anything has started. A service may also wait for others, or for its own test.
zinit_restart() {
  zinit_stop
  ! zinit status "$name" >/dev/null 2>&1 || fail "zinit has missed the end of $name, and will not start it again before a reboot."
  monitored=${file#"$AT_BOOT"/}
  zinit monitor "${monitored%.yaml}" || fail "zinit cannot use $file."
  give_up_at=$(($(date +%s) + 30))
  while zinit_survey && is_in "$zinit_state" "Unknown Blocked Spawned" && [ "$(date +%s)" -lt "$give_up_at" ]; do pause; done
}

# "zinit kill" would signal the program's children too.
zinit_reload() { kill -HUP "$invocation"; }

# "stop" only sends a signal, to the program's process group.
zinit_stop() {
  zinit_survey
  [ -n "$zinit_target" ] || return 0
  group=$invocation
  zinit stop "$name" || :
  zinit_survey
  [ "$invocation" = 0 ] || group=$invocation
  give_up_at=$(($(date +%s) + 10))
  while [ "$group" -gt 1 ] && kill -0 "-$group" 2>/dev/null; do
    [ "$(date +%s)" -lt "$give_up_at" ] || { say "$name has not ended in 10 s, and is killed"; kill -KILL "-$group" || :; break; }
    pause
  done
  until zinit forget "$name" 2>/dev/null; do
    [ "$(date +%s)" -lt $((give_up_at + 5)) ] || { zinit_survey && is_down && return; } || fail "$name cannot be stopped."
    pause
  done
}

pause() { sleep 0.2 2>/dev/null || sleep 1; }

# whole_log NAME SECONDS
# Before 0.2.11 there is no snapshot, and the log follows for ever.
whole_log() { zinit log --snapshot "$1" 2>/dev/null || timeout "$2" zinit log "$1" || :; }

zinit_mark_log() { whole_log "$name" 1 >"$scratch/old-log" 2>/dev/null; }

# Its lines have no times, and the oldest drop out. So what is new follows the longest end of the old log that starts this one.
zinit_log() {
  whole_log "$1" 2 | OLD=$scratch/old-log awk '
    BEGIN { while ((getline line <ENVIRON["OLD"]) > 0) old[++count] = line }
    { new[NR] = $0 }
    END {
      for (shared = count < NR ? count : NR; shared; shared--) {
        for (i = 1; i <= shared && old[count - shared + i] "" == new[i]; i++) continue
        if (i > shared) break
      }
      for (i = shared + 1; i <= NR; i++) print new[i]
    }' | tail -n 15
}
