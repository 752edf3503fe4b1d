# shellcheck shell=dash
# shellcheck disable=SC2154,SC2086 # packages.sh assigns them, and lists are to be split.
# Answers to debconf, from the job's files "answers" and "passwords". No value is printed or is an argument.
# A package may rewrite an answer, and most forget a password. $MEMORY/answers has digests of what each became.

# each_line FILE FUNCTION
each_line() {
  [ -e "$1" ] || return 0
  while read -r owner question type value <&3; do [ -z "$owner" ] || "$2" 3<&-; done 3<"$1"
}

each_answer() { for list in answers passwords; do each_line "$job/$list" "$1"; done; }

# Prints "=VALUE", or nothing if debconf has no such question. Its own programs would lock and write.
current_answer() {
  (cd /var/cache/debconf && cat templates.dat config.dat passwords.dat) 2>/dev/null | LC_ALL=C QUESTION=$question awk '
    /^Name: / { is_it = $2 == ENVIRON["QUESTION"]; if (is_it && answer == "") answer = "=" }
    is_it && sub(/^(Default|Value): ?/, "=") { answer = $0 }
    END { print answer }'
}

short_digest() { printf %s "$1" | sha256sum | cut -c -16; }

claim_answer() { echo "answer $question $(short_digest "$value")"; }

check_answers() {
  owners=
  each_answer check_answer
  [ -z "${has_passwords:-}" ] || [ -e "$job/passwords" ] || differs "passwords are not previewed" "give the passwords that differ"
}

check_answer() {
  { is_in "$type" "string boolean select multiselect password note text title" && [ "${value%\\}" = "$value" ]; } ||
    fail "an answer is not of the form PACKAGE QUESTION TYPE VALUE."
  now=$(current_answer)
  [ "$now" != "=$value" ] || return 0
  is_in "$owner" "$(names_of $missing)" || ! grep -qsxF "$(short_digest "$question $value $now")" "$MEMORY/answers" || return 0
  [ "$verb" = check ] || require_agreement answer "$question" "$(short_digest "$value")" "this would answer $question"
  differs "the answer to $question differs" "answer $question"
  is_in "$owner" "$owners" || owners="$owners $owner"
}

give_answers() {
  to_reconfigure=
  [ -n "$owners" ] || return 0
  has debconf-set-selections || fail "answers need debconf. Install it in an earlier step."
  each_answer prepare_answer >"$scratch/new-answers"
  patiently debconf-set-selections "$scratch/new-answers" || fail "debconf did not take the answers."
  # A package that is about to be installed reads its answers by itself.
  for owner in $owners; do is_in "$owner" "$(names_of $missing)" || to_reconfigure="$to_reconfigure $owner"; done
  echo "$to_reconfigure" | add_to owners
}

# A package that is configured gets all its answers, even a password that it has had and forgotten.
prepare_answer() {
  is_in "$owner" "$owners" || return 0
  now=$(current_answer)
  if [ -z "$now" ]; then
    echo "$owner $question" | add_to questions
  elif ! grep -qsF -e "$owner $question " "$UNDO/answers"; then
    printf '%s\n' "$owner $question $type ${now#=}" | add_to answers
  fi
  printf '%s\n' "$owner $question $type $value"
}

# reconfigure NAME...
reconfigure() {
  [ $# = 0 ] || apt_survey
  for owner do
    [ "$(apt_state "$owner")" != installed ] || patiently dpkg-reconfigure -f noninteractive "$owner" ||
      fail_quoting "$owner could not be reconfigured"
  done
}

note_answer() {
  now=$(current_answer)
  [ "$now" = "=$value" ] || [ "$type" = password ] || warn "$owner has replaced the answer to $question, and may not use it."
  short_digest "$question $value $now"
}

take_answers_back() { [ ! -s "$UNDO/answers" ] || patiently debconf-set-selections "$UNDO/answers"; }

# shellcheck disable=SC2016 # It is for another shell.
forget_question() { patiently sh -c 'echo "UNREGISTER $1" | debconf-communicate "$0" >/dev/null' "$owner" "$question" || :; }
