# shellcheck shell=dash
# Goes into user data, where it defines: run COMMAND...
# A change to any byte below replaces users' machines.
set -e; run() ( _p=; for _c do _p="$_p$_c
"; if printf '{ :\n%s}' "$_p" | sh -n 2>/dev/null; then eval "$_p(exit \$?)"; _p=; fi; done; eval "$_p" )
