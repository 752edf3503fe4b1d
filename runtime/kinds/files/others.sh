# shellcheck shell=dash
# The files that steps of other kinds have made, going by their claims: see kinds/system/claims.sh. Only root can read those.

list_files_of_steps() {
  for claims_file in /var/lib/cdktf-provision/claims/*; do
    case ${claims_file##*/} in *.*) continue ;; repository-* | service-* | sysctl-*) ;; *) continue ;; esac
    { cat "$claims_file" 2>/dev/null || :; } | while read -r _ kind name value; do files_of_claim "$kind" "$name" "$value"; done
  done
}

# files_of_claim KIND NAME VALUE
files_of_claim() {
  units=/etc/systemd/system
  case "$1 $3" in
  repository\ *)
    set -- "/etc/apt/sources.list.d/$2.sources" /etc/apt/keyrings/cdktf-provision-*.gpg \
      "/etc/yum.repos.d/$2.repo" /etc/pki/rpm-gpg/cdktf-provision-*.gpg
    ;;
  unit\ *) set -- "$units/$2" "$units/$2.env" "/etc/zinit/${2%.service}.yaml" "/etc/zinit/not-at-boot/${2%.service}.yaml" ;;
  "service masked") set -- "$units/$2" ;;
  "boot true") set -- "$units"/*.wants/"$2" "$units"/*.requires/"$2" ;;
  setting\ *) set -- /etc/sysctl.d/zz-cdktf-provision.conf ;;
  module\ *) set -- /etc/modules-load.d/cdktf-provision.conf ;;
  *) set -- ;;
  esac
  for made do [ ! -e "$made" ] && [ ! -L "$made" ] || printf '%s\n' "$made"; done
}
