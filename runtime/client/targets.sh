# shellcheck shell=dash
# Runs where Terraform does. A step that only leaves its work for a turn would be green, with nothing changed, if -target has
# left out the turns. Terraform's graph cannot tell it so, but Terraform's arguments or its saved plan can.

. ./client/settings.sh

# refuse_if_targeted_alone STEP_ADDRESS TURNS_ADDRESS
refuse_if_targeted_alone() {
  local arguments='' verdict="$private/$PPID-has-${2##*_}"
  [ ! -d "$verdict" ] || return 0
  arguments=$({ tr '\000' ' ' <"/proc/$PPID/cmdline" || ps -ww -o args= -p "$PPID"; } 2>/dev/null) || :
  arguments=${arguments% }
  case "$arguments ${TF_CLI_ARGS:-} ${TF_CLI_ARGS_apply:-}" in
  *"$2"*) ;;
  *-target[=\ ]"$1"* | *-target[=\ ]?"$1"* | *-target[=\ ]module.*".$1"*) refuse_target "$2" ;;
  *) ! is_only_in_plan "${arguments##* }" "$@" || refuse_target "$2" ;;
  esac
  mkdir -p "$verdict"
}

# is_only_in_plan FILE STEP_ADDRESS TURNS_ADDRESS
is_only_in_plan() {
  [ -f "$1" ] && has unzip || return 1
  [ "$(unzip -p "$1" tfplan 2>/dev/null | LC_ALL=C grep -aoF -e "$2" -e "$3" | sort -u)" = "$2" ]
}

refuse_target() { fail "its machines take turns, which -target has left out, so none would change. Add: -target=$1"; }
