# shellcheck shell=dash
# shellcheck disable=SC2034 # A script uses only some of them.
# Every variable that the engine's functions share. All others are local.

work=$PWD/.cdktf-provision
# The folder that has the kinds' programs, as this session was sent them.
programs=
# What comes before the name of a record that goes by a path: see states.sh.
state_prefix=

# The step in hand: its receipt, the lock that it holds, and this shell's name. See step.sh.
receipt=
step_lock=
process=
# Whether each program is started with the usual signals, because this shell ignores them.
restores_signals=
# Whether root has changed something since the login's groups were last compared with this session's.
may_have_new_groups=

# The job in hand: see job.sh.
job=
answers=
scratch=
program=
launcher=
job_lock=
record=
places=

# The run in hand, and its policy: see listing.sh.
run=
run_record=
policy_record=
policy_confirm=
policy_way_in_only=
policy_confirm_record=
policy_keeper=
policy_is_whole=
policy_mends=
policy_outside=
policy_sequences=
policy_givers=
policy_first_givers=
policy_elsewhere=
policy_label=
policy_undo=
policy_turn=
policy_rollout=
policy_may_run=
policy_pauses=

# The step whose turn is being given: see standing.sh.
turn_name=
turn_step=
turn_lock=
turn_address=

# How far it has got: see journal.sh. All but the first are lists of tags.
events=' '
due=
tried=
undone=
# Its TAG=DIGEST words: see due.sh.
applied=
# What its error is to say, and whether a removal has failed while the others went on.
cause=
report=
has_failures=
# Whether it has stopped for a command with a key: see once.sh.
is_paused=
# The names of the locks that it holds for its jobs.
run_locks=

# For a run that is apart from any session: where it meets one, whether root's agent is listening, and for whom root is
# undoing it. See confirm.sh.
detached_place=
has_agent=
rescued_login=

# What locate_record and find_aliases have found.
located=
aliases=
