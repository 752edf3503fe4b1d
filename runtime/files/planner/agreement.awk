
# A RemoteUser's block is on record nowhere but in the file.
function has_users_keys(at,    file, text, lines) {
  if (name_of(at) != "authorized_keys" || host_kind[at] != "file" || host_size[at] > 1048576) return 0
  file = decoded(at)
  while ((getline text < file) > 0) if (index(text, "# BEGIN cdktf-provision keys") == 1) lines++
  close(file)
  return lines > 0
}
