# shellcheck shell=dash
# shellcheck disable=SC2154 # program.sh assigns $job.
# Keeping packages from starting services, through Debian's policy-rc.d. Ours denies only the processes that have
# $CDKTF_PROVISION_LEAVING, so one that a kill has left behind changes nothing. The next step then puts the host's own back.

POLICY=/usr/sbin/policy-rc.d
HOSTS_POLICY=$POLICY.of-the-host

deny_starts() {
  [ "${start_services:-}" = false ] || return 0
  trap restore_policy EXIT
  if [ -e $POLICY ] || [ -L $POLICY ]; then copy_whole $POLICY $HOSTS_POLICY; fi
  # A package that is being removed may stop its service. An action in brackets is one that the runlevel does not want.
  cat >"$scratch/policy" <<'END'
#!/bin/sh
case ${CDKTF_PROVISION_LEAVING-} in "" | *" ${DPKG_MAINTSCRIPT_PACKAGE:--} "*) ;; *) exit 101 ;; esac
[ ! -x "$0.of-the-host" ] || exec "$0.of-the-host" "$@"
case $* in *"("*) exit 101 ;; esac
END
  chmod 755 "$scratch/policy"
  copy_whole "$scratch/policy" $POLICY
  export CDKTF_PROVISION_LEAVING=" "
}

restore_policy() {
  if ! grep -qs CDKTF_PROVISION_LEAVING $POLICY; then
    [ ! -e $HOSTS_POLICY ] || rm $HOSTS_POLICY
  elif [ -e $HOSTS_POLICY ] || [ -L $HOSTS_POLICY ]; then
    mv -f $HOSTS_POLICY $POLICY
  else
    rm $POLICY
  fi
}
