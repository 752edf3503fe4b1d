# shellcheck shell=dash
# shellcheck disable=SC2153 # The settings assign them.
# RemoteCompose. The folder $KEPT describes the project as it is to run, and $UNDO/old as it ran before:
#
#   compose.yaml   the file as Compose has resolved it      environment   its variables, as shell words
#   inputs         a digest of what those were made from    images        lines of ID NAME: what each name stood for
#   containers     lines of NAME IMAGE_ID CONFIG_HASH, once they are up
#   volumes        lines of SERVICE VOLUME PATH, for those that have no name
#   with-*.yaml    what this script adds to the file
#   running        the same as images, by what the containers really ran on. Only an undo reads it
#   owed           they are yet to be brought up. It has the options for that

KEPT=$MEMORY/$NAME
STEADY_SECONDS=3
MOST_RESTARTS=5

check() {
  case $NAME in '' | [!a-z0-9]* | *[!a-z0-9_-]*) fail "\"$NAME\" is not the name of a project. Use small letters, digits, _ and -." ;; esac
  case $DIRECTORY in [!/]* | '') fail "directory \"$DIRECTORY\" is not an absolute path." ;; esac
  seconds_in "$TIMEOUT" >/dev/null
  [ ! -e "$DIRECTORY/.env" ] || may_read_dotenv ||
    fail "another user can change $DIRECTORY/.env, which Compose would read as root. Give its variables in environment, and remove it."
  has docker || fail "the host has no docker. Install it first, with its Compose plugin."
  survey
  if ! has_same_inputs; then
    differs "$NAME does not run on this file" "pull the images of $NAME, and bring up the containers that are new or changed"
  elif [ -n "$NEWS" ]; then
    differs "$NAME has not been restarted" "make the containers of $NAME anew"
  elif [ -e "$KEPT/owed" ]; then
    differs "$NAME has not come up" "bring up $NAME"
  else
    find_drift >"$SCRATCH/drift"
    while read -r container state; do differs "the container $container $state" "repair the container $container, which $state"; done <"$SCRATCH/drift"
  fi
}

may_read_dotenv() { ! is_root || is_guarded "$DIRECTORY/.env"; }

wanted_inputs() { { echo "$(digest_of ENVIRONMENT) $(digest_of triggers) $DIRECTORY" && cat "$FILES/compose.yaml"; } | sha256sum; }

has_same_inputs() { [ -e "$KEPT/inputs" ] && [ "$(cat "$KEPT/inputs")" = "$(wanted_inputs)" ]; }

# Writes $SCRATCH/found, with a line for each of the project's containers:
#   NAME IMAGE_ID CONFIG_HASH SERVICE IMAGE_NAME STATUS EXIT_STATUS HEALTH RESTARTS STARTED RESTART_POLICY
survey() {
  local ids=''
  ids=$(docker ps -aq --filter "label=com.docker.compose.project=$NAME" --filter label=com.docker.compose.oneoff=False 2>"$SCRATCH/said") ||
    fail "Docker does not answer$(is_root || echo " $(id -un), who needs sudo: true or the group docker"). It said: $(last_said)"
  true >"$SCRATCH/found"
  # shellcheck disable=SC2086 # It is a list of ids.
  [ -z "$ids" ] || docker container inspect --format '{{slice .Name 1}} {{.Image}} {{index .Config.Labels "com.docker.compose.config-hash"}}
    {{- ""}} {{index .Config.Labels "com.docker.compose.service"}} {{.Config.Image}} {{.State.Status}} {{.State.ExitCode}}
    {{- ""}} {{if .State.Health}}{{.State.Health.Status}}{{else}}none{{end}} {{.RestartCount}} {{.State.StartedAt}}
    {{- ""}} {{or .HostConfig.RestartPolicy.Name "no"}}' $ids >"$SCRATCH/found"
}

last_said() { grep -v '^[[:space:]]*$' "$SCRATCH/said" | tail -n 5 | without_secrets | tr '\r\n' '  '; }

# A filter that puts each variable's name in place of its value. One of under four characters would match anywhere.
without_secrets() (
  eval "set -- $ENVIRONMENT"
  names=''
  for pair do names="$names ${pair%%=*}"; done
  set -- "$names"
  eval "export PATH $ENVIRONMENT"
  exec awk -v names="$1" '{
    for (i = split(names, name, " "); i > 0; i--) {
      value = ENVIRON[name[i]]
      for (shown = ""; length(value) > 3 && (at = index($0, value)); $0 = substr($0, at + length(value))) {
        shown = shown substr($0, 1, at - 1) "${" name[i] "}"
      }
      $0 = shown $0
    }
    print }'
)

# Prints the services that may end: those that others wait for to do so, and those that ask not to be started again.
jobs_of_file() {
  tr -d "\"'" <"$KEPT/compose.yaml" | awk '/^[^ ]/ { section = $1 } section != "services:" { next }
    { key = $1; sub(/:$/, "", key) }
    /^  [^ ]/ { service = key } /^      [^ ]/ { needed = key }
    /^    restart: (no|on-failure)/ { print service }
    /^        condition: service_completed_successfully/ { print needed }' | tr '\n' ' '
}

find_drift() {
  JOBS=" $(jobs_of_file)" awk 'FILENAME == ARGV[1] { wanted[$1] = $2 " " $3; next }
    !($1 in wanted) { print $1, "is not in the file"; next }
    wanted[$1] != $2 " " $3 { print $1, "is another" }
    wanted[$1] == $2 " " $3 && $6 != "running" && !($6 $7 == "exited0" && index(ENVIRON["JOBS"], " " $4 " ")) { print $1, "is stopped" }
    { delete wanted[$1] }
    END { for (name in wanted) print name, "is missing" }' "$KEPT/containers" "$SCRATCH/found" | sort
}

apply() {
  local next="$SCRATCH/next"
  docker compose version >"$SCRATCH/said" 2>&1 || fail "the host's docker has no Compose plugin. Install docker-compose-plugin, or docker-compose 2."
  umask 077
  mkdir "$next"
  printf '%s\n' "$ENVIRONMENT" >"$next/environment"
  resolve "$next"
  mark_contents "$next"
  ! has_same_inputs || [ ! -e "$KEPT/volumes" ] || cp "$KEPT/volumes" "$next"
  survey
  save_old
  get_images "$next"
  wanted_inputs >"$next/inputs"
  echo "${NEWS:+--force-recreate}" >"$next/owed"
  save_once options <"$next/owed"
  # What an earlier change has left owed is owed still.
  [ ! -e "$KEPT/owed" ] || [ -n "$NEWS" ] || cp "$KEPT/owed" "$next"
  keep "$next"
  bring_up
}

# with_variables FOLDER ARGUMENT...
# Runs Compose, for at most $patience seconds if that is set. The variables are in its environment, where nothing expands them.
with_variables() (
  folder=$1
  shift
  may_read_dotenv || set -- --env-file /dev/null "$@"
  set -- "$(cat "$folder/environment")" ${patience:+timeout "$patience"} docker compose --ansi never --project-name "$NAME" --project-directory "$DIRECTORY" "$@"
  cd / || exit
  export PWD="$DIRECTORY"
  eval "export PATH $1"
  shift
  exec "$@"
)

# compose FOLDER ARGUMENT...
# The resolved file has only the services of the profiles that were chosen.
compose() {
  local folder="$1" added=''
  shift
  for added in "$folder"/with-*.yaml; do [ ! -e "$added" ] || set -- --file "$added" "$@"; done
  with_variables "$folder" --profile '*' --file "$folder/compose.yaml" "$@"
}

resolve() {
  with_variables "$1" --file "$FILES/compose.yaml" config >"$1/compose.yaml" 2>"$SCRATCH/said" ||
    fail "Compose does not take the file: $(last_said | sed "s|[^ ]*/files/compose.yaml|it|g")"
  ! grep -q 'variable is not set' "$SCRATCH/said" ||
    fail "the file uses$(sed -n 's/.*The \\*"\([A-Za-z0-9_]*\)\\*" variable is not set.*/ $\1/p' "$SCRATCH/said" | sort -u | tr -d '\n'), which environment does not give. If it may be empty, write \${NAME:-}. For a plain \$, write \$\$."
  grep -q '^services:$' "$1/compose.yaml" || fail "the file has no services."
}

# Compose copies a secret or a config into a container when it makes that, and does not notice a new text. It does notice a label.
mark_contents() {
  local digest=''
  awk '/^[^ ]/ { section = $1 } section == "secrets:" || section == "configs:"' "$1/compose.yaml" >"$SCRATCH/contents"
  grep -qE '^    (environment|content):' "$SCRATCH/contents" || return 0
  digest=$( (eval "export PATH $ENVIRONMENT" &&
    exec awk '{ print } /^    environment: / { gsub(/[^A-Za-z0-9_]/, "", $2); print ENVIRON[$2] }') <"$SCRATCH/contents" | sha256sum)
  awk -v digest="${digest%% *}" '/^[^ ]/ { section = $1 } section != "services:" { next } /^  [^ ]/ { service = $0 }
    /^    (secrets|configs):/ && !seen[service]++ { print (count++ ? "" : "services:\n") service, "{ labels: { cdktf-provision.contents: x" digest " } }" }' \
    "$1/compose.yaml" >"$1/with-label.yaml"
  [ -s "$1/with-label.yaml" ] || rm "$1/with-label.yaml"
}

save_old() {
  local old="$SCRATCH/old"
  [ ! -d "$UNDO/old" ] && { [ -e "$KEPT/inputs" ] || [ -s "$SCRATCH/found" ]; } || return 0
  if [ -e "$KEPT/inputs" ]; then cp -R "$KEPT" "$old"; else describe_found "$old"; fi
  awk '{ print $2, $5 }' "$SCRATCH/found" >"$old/running"
  [ -e "$old/volumes" ] || nameless_volumes >"$old/volumes"
  [ -e "$old/images" ] || cp "$old/running" "$old/images"
  flush "$old"/*
  mv "$old" "$UNDO/old"
  flush "$UNDO/old" "$UNDO"
}

# describe_found FOLDER
# For a project that something else has started. Its containers say from which files.
describe_found() {
  local into="$1" labels='' file=''
  mkdir "$into"
  true >"$into/environment"
  echo found >"$into/inputs"
  labels=$(docker container inspect --format '{{index .Config.Labels "com.docker.compose.project.working_dir"}},
    {{- index .Config.Labels "com.docker.compose.project.config_files"}}' "$(awk '{ print $1; exit }' "$SCRATCH/found")")
  set --
  while IFS= read -r file; do set -- "$@" --file "$file"; done <<END
$(printf '%s\n' "${labels#*,}" | tr , '\n')
END
  if ! resolve_from "${labels%%,*}" "$into" "$@" >"$into/compose.yaml" 2>"$SCRATCH/said" ||
    grep -q 'variable is not set' "$SCRATCH/said"; then
    fail "the project $NAME is there already, and an undo could not bring it back from ${labels#*,}: $(last_said)Take it down first, with: docker compose -p $NAME down"
  fi
  # A database would start on an empty folder, and pass for healthy.
  resolve_from "${labels%%,*}" "$next" --file "$FILES/compose.yaml" >"$SCRATCH/from-there" 2>/dev/null || :
  [ "$(cat "$SCRATCH/from-there")" = "$(cat "$next/compose.yaml")" ] ||
    fail "the project $NAME runs from ${labels%%,*}, and the file means something else from $DIRECTORY. Give that first folder as directory."
}

# resolve_from DIRECTORY FOLDER OPTION...
resolve_from() {
  local DIRECTORY="$1"
  shift
  with_variables "$@" config
}

# A repair or a restart keeps the images, even if their tags have moved.
get_images() {
  local names='' name='' id=''
  names=$(compose "$1" config --images | sort -u)
  if has_same_inputs && [ "$names" = "$(cut -d ' ' -f 2 "$KEPT/images")" ] && pin_images "$KEPT/images" 2>/dev/null; then
    [ -z "$NEWS" ] || build_images "$1"
  else
    (eval "log_in $REGISTRIES" && pull_images "$1" && build_images "$1")
  fi
  for name in $names; do
    id=$(docker image inspect --format '{{.Id}}' "$name" 2>/dev/null) || fail "the host has no image $name, and the file says not to pull it."
    echo "$id $name"
  done >"$1/images"
}

pull_images() {
  say "pulling the images"
  compose "$1" pull --quiet --ignore-buildable >"$SCRATCH/said" 2>&1 || fail "an image cannot be pulled. No container was touched. Docker said: $(last_said)"
}

build_images() {
  ! grep -q '^    build:' "$1/compose.yaml" || compose "$1" build --quiet || fail "an image cannot be built. No container was touched."
}

# log_in [SERVER USER PASSWORD]...
# The logins go into settings of their own, which last as long as this function's caller. Those get the host's daemon and plugins.
log_in() {
  [ $# != 0 ] || return 0
  DOCKER_HOST=${DOCKER_HOST:-$(docker context inspect --format '{{.Endpoints.docker.Host}}')}
  mkdir "$SCRATCH/docker" && ln -s "${DOCKER_CONFIG:-${HOME:-}/.docker}/cli-plugins" "$SCRATCH/docker" || return
  # With no entry at all, Docker would look for a keyring to store them in.
  echo '{ "auths": { "none.invalid": {} } }' >"$SCRATCH/docker/config.json" || return
  export DOCKER_HOST DOCKER_CONFIG="$SCRATCH/docker"
  while [ $# != 0 ]; do
    printf %s "$3" | docker login --username "$2" --password-stdin -- "$1" >"$SCRATCH/said" 2>&1 ||
      fail "cannot log in to $1. No container was touched. Docker said: $(last_said)"
    shift 3
  done
}

# pin_images LIST...
# Gives each name back to its image, by the last list that has it. A name with a digest cannot have moved.
pin_images() {
  local id='' name=''
  while read -r id name; do
    case $name in *@* | sha256:*) docker image inspect "$id" >/dev/null ;; *) docker tag "$id" "$name" ;; esac || return
  done <<END
$(awk '{ id[$2] = $1 } END { for (name in id) print id[name], name }' "$@")
END
}

# keep FOLDER
keep() {
  rm -rf "$KEPT.next"
  cp -R "$1" "$KEPT.next"
  flush "$KEPT.next"/* "$KEPT.next"
  rm -rf "$KEPT"
  mv "$KEPT.next" "$KEPT"
  flush "$MEMORY"
}

bring_up() {
  local patience='' give_up_at=''
  patience=$(seconds_in "$TIMEOUT")
  give_up_at=$(($(date +%s) + patience))
  say "bringing up $NAME"
  give_back_volumes
  # shellcheck disable=SC2046 # These are options.
  compose "$KEPT" up --detach --pull never --no-build --remove-orphans $(cat "$KEPT/owed") >"$SCRATCH/up" 2>&1 ||
    give_up "$NAME did not come up: $(grep -vE '^[[:space:]]*($|(Container|Network|Volume) )' "$SCRATCH/up" | tail -n 3 | without_secrets | grep . || echo "it took more than $TIMEOUT")"
  wait_until_steady
  # Without a policy, a container would not be back after a reboot.
  JOBS=" $(jobs_of_file)" awk '$11 == "no" && !index(ENVIRON["JOBS"], " " $4 " ") { print $1 }' "$SCRATCH/found" |
    xargs -r docker update --restart unless-stopped >/dev/null
  awk 'FILENAME == ARGV[1] { id[$2] = $1; next } { print $1, $5 in id ? id[$5] : $2, $3 }' "$KEPT/images" "$SCRATCH/found" |
    write_file "$KEPT/containers"
  nameless_volumes | write_file "$KEPT/volumes"
  rm "$KEPT/owed"
  flush "$KEPT"
}

nameless_volumes() {
  # shellcheck disable=SC2016 # It is a template.
  cut -d ' ' -f 1 "$SCRATCH/found" | xargs -r docker container inspect \
    --format '{{range .Mounts}}{{println (index $.Config.Labels "com.docker.compose.service") .Name .Destination}}{{end}}' |
    awk 'length($2) == 64 && $2 ~ /^[0-9a-f]+$/'
}

# Only its container knows a volume without a name. So a service that has lost that would come back with an empty one.
give_back_volumes() {
  local service='' volume='' path='' places=''
  [ -s "$KEPT/volumes" ] || return 0
  places=$(cut -d ' ' -f 1,3- "$KEPT/volumes")
  survey
  while read -r service volume path; do
    if cut -d ' ' -f 4 "$SCRATCH/found" | grep -qxF "$service" || ! docker volume inspect "$volume" >/dev/null 2>&1; then
      continue
    elif [ "$(printf '%s\n' "$places" | grep -cxF "$service $path")" = 1 ]; then
      printf '{ services: { "%s": { volumes: [{ type: volume, source: "%s", target: "%s" }] } }, volumes: { "%s": { external: true } } }\n' \
        "$service" "$volume" "$(printf %s "$path" | sed 's/[\\"]/\\&/g; s/\$/$$/g')" "$volume" | write_file "$KEPT/with-$volume.yaml"
    else
      say "warning: $service has several containers, so the volume $volume is no longer at $path in one of them." >&2
    fi
  done <"$KEPT/volumes"
}

# Each container must be healthy, and the same process as some seconds before. One may start again while it waits for another.
wait_until_steady() {
  local verdict='' steady='' now=''
  survey
  cp "$SCRATCH/found" "$SCRATCH/first"
  while :; do
    verdict=$(judge | sort | head -n 1)
    now=$(cut -d ' ' -f 1,9,10 "$SCRATCH/found")
    case $verdict in
    '') [ "$steady" != "$now" ] || return 0 ;;
    fails*) give_up "the container ${verdict#* }" ;;
    esac
    if [ "$(date +%s)" -ge "$give_up_at" ]; then
      [ -z "$verdict" ] || give_up "after $TIMEOUT, the container ${verdict#* }"
      [ -z "$steady" ] || give_up "after $TIMEOUT, a container keeps starting again"
    fi
    if [ -z "$verdict" ]; then steady=$now && sleep "$STEADY_SECONDS"; else steady='' && sleep 1; fi
    survey
  done
}

# Prints "fails" or "waits", the name and the reason, for each container that is not well.
judge() {
  JOBS=" $(jobs_of_file)" awk -v most="$MOST_RESTARTS" 'FILENAME == ARGV[1] { first[$1] = $9; next }
    $6 $7 == "exited0" && index(ENVIRON["JOBS"], " " $4 " ") { next }
    $6 == "exited" || $6 == "dead" { print "fails", $1, "has ended with status " $7 ($7 ? "" : ". If it is meant to, give it restart: \"no\""); next }
    $9 - first[$1] >= most { print "fails", $1, "keeps starting again"; next }
    $6 == "running" && $8 == "unhealthy" { print "fails", $1, "is unhealthy"; next }
    $6 != "running" || $8 == "starting" { print "waits", $1, "is still " ($6 == "running" ? $8 : $6) }' "$SCRATCH/first" "$SCRATCH/found"
}

give_up() {
  local unwell='' container='' logs='' logged=''
  survey
  unwell=$(awk '$6 != "created" && ($6 != "running" || $8 == "unhealthy" || $8 == "starting" || $9 > 0) { print $1 }' "$SCRATCH/found")
  for container in $unwell; do
    logged=$(docker logs --tail 15 "$container" 2>&1 | without_secrets)
    logs="$logs${logged:+
The last log lines of $container:
$logged}"
  done
  fail "$1.$logs"
}

# The old containers come back in heal, once the files that they read are back too.
undo() {
  umask 077
  [ ! -d "$UNDO/old" ] || pin_images "$UNDO/old/images" "$UNDO/old/running" || fail "an image that $NAME ran on is gone."
  [ -e "$UNDO/options" ] || return 0
  [ -z "$(docker volume ls -q --filter "label=com.docker.compose.project=$NAME")" ] || not_undone "what its containers wrote to their volumes"
  if [ -d "$UNDO/old" ]; then
    cp "$UNDO/options" "$UNDO/old/owed"
    keep "$UNDO/old"
  else
    take_down
    rm -rf "$KEPT"
  fi
}

heal() { [ ! -e "$KEPT/owed" ] || bring_up; }

remove() {
  has docker || return 0
  take_down
  say "removed the containers and networks of $NAME. Its volumes and images stay"
}

take_down() { (cd / && docker compose --ansi never --project-name "$NAME" down --remove-orphans) >"$SCRATCH/said" 2>&1 || fail "$NAME cannot be taken down: $(last_said)"; }
