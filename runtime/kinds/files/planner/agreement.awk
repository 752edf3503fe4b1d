# What steps of other kinds have made. ../others.sh lists the files that their claims stand for.

function is_another_steps(at) {
  return at in claim_of_step || has_users_keys(at ~ /\/\.ssh$/ ? at "/authorized_keys" : at)
}

# A RemoteUser's block is on record nowhere but in the file.
function has_users_keys(at,    file, text, lines) {
  if (at in agreement_has_keys) return agreement_has_keys[at]
  if (name_of(at) != "authorized_keys" || !(at in host_kind) || host_kind[at] != "file" || host_size[at] > 1048576) return 0
  file = decoded(at)
  while ((getline text < file) > 0) if (index(text, "# BEGIN cdktf-provision keys") == 1) lines++
  close(file)
  return agreement_has_keys[at] = lines > 0 && is_in_owners_home(at)
}

# A deleted user's number is nobody's, or that of a user with another home. getent exits with 2 if there is no such user.
function is_in_owners_home(at,    owner) {
  owner = user_in(host_owner[at])
  return owner == 0 || owner == uid || !system("entry=$(getent passwd " substr(host_owner[at], 1, index(host_owner[at], ":") - 1) \
    " 2>/dev/null) || [ $? = 2 ] || exit 0; home=${entry%:*}; [ \"${home##*:}/.ssh/authorized_keys\" -ef " word(at) " ]")
}
