# shellcheck shell=sh
# shellcheck disable=SC2154 # service.sh assigns them.
# The undo and the removal of service.sh. $UNDO has how the unit "was", its "links", and its old "unit" file. It has
# "written", "enabled" and "restarted" from just before each of those. The record has "down" while heal is owed.

. ./system/made.sh
. ./system/systemd.sh

save_unit() {
  [ ! -e "$UNDO/was" ] || return 0
  [ ! -e "$file" ] && [ ! -L "$file" ] || [ ! -e "$job/unit" ] || [ -d "$file" ] || cp -Pp "$file" "$UNDO/unit"
  [ ! -f "$UNDO/unit" ] || flush "$UNDO/unit"
  find "${file%/*}" -type l >"$UNDO/links"
  flush "$UNDO/links"
  echo "$active_state $enablement" | write_whole "$UNDO/was"
}

# about_to written|enabled|restarted
about_to() {
  true >"$UNDO/$1"
  flush "$UNDO"
}

undo() {
  [ -e "$UNDO/was" ] || return 0
  read -r old_state old_enablement <"$UNDO/was"
  survey_unit
  name=$unit_id
  if [ ! -e "$UNDO/restarted" ]; then
    :
  elif is_in "$old_state" "inactive failed"; then
    stop_unit
  else
    true >"$record/down"
    flush "$record"
  fi
  [ ! -e "$UNDO/enabled" ] || restore_links
  [ ! -e "$UNDO/written" ] || restore_file
  [ ! -e "$UNDO/written" ] && [ ! -e "$UNDO/enabled" ] || systemctl daemon-reload
}

# "disable" would also take the links that were there.
restore_links() {
  case $old_enablement in '' | not-found | disabled) systemctl disable --quiet --no-reload "$name" 2>/dev/null || : ;; esac
  find "${file%/*}" -type l | while IFS= read -r link; do
    case "$link $(readlink "$link") " in *"/$name "*) grep -qxF -e "$link" "$UNDO/links" || rm -f "$link" ;; esac
  done
}

restore_file() {
  rm -f "$file.cdktf-provision"
  if [ -e "$UNDO/unit" ] || [ -L "$UNDO/unit" ]; then
    cp -Pp "$UNDO/unit" "$file.cdktf-provision"
    [ -L "$UNDO/unit" ] || flush "$file.cdktf-provision"
    mv -f "$file.cdktf-provision" "$file"
    ! has restorecon || restorecon "$file" || :
    say "put the old $file back"
  else
    rm -f "$file"
  fi
  flush "${file%/*}"
}

heal() {
  [ -e "$record/down" ] || return 0
  survey_unit
  name=$unit_id
  say "starting $name again, as it was"
  echo "$name did not come up again" >"$job/cause"
  restart_unit
  check_it_stays_up
  recall "$memory" | sed '/^owed$/d' | remember "$memory"
  rm -f "$record/down" "$job/cause"
}

remove() {
  read_claims
  if find_heir service "$name"; then
    say "$name stays, since $heir wants it"
    all_made | hand_over
  else
    take_unit_away
    rm -f "$work/$memory"
  fi
  forget_step
}

take_unit_away() {
  given=$name
  survey_unit
  name=$unit_id
  if has_made "started $given"; then
    stop_unit
    say "stopped $name"
  else
    say "$name is not stopped: this step is not known to have started it"
  fi
  if has_made "enabled $given" && [ "$load_state" = loaded ]; then
    systemctl disable --quiet "$name"
  fi
  if has_made "unit $given"; then
    rm -f "$file"
    systemctl daemon-reload
    say "removed $file"
  elif [ -e "$job/unit" ]; then
    say_it_stays "$file"
  fi
}
