# The links of keepLinks. Nobody has looked at where they lead, so no operation of any set may go through one.

function bar_wanted_link(path) {
  kept_link_at[host_place[path]] = path
  kept_count++
}

# For one that a manifest has.
function bar_present_link(path, at) {
  if (!(at in host_kind) || host_kind[at] != "link" || path in host_is_cut_off) return
  kept_link_at[at] = path
  kept_count++
}

function check_kept_links(    o, path) {
  for (o = 1; kept_count && o <= op_count; o++) {
    # These act on a link itself. The others would follow it.
    path = op_kind[o] ~ /^(file|link|absent|omitted)$/ ? parent_of(op_path[o]) : op_path[o]
    while (path != "/" && !(path in host_place && host_place[path] in kept_link_at)) path = parent_of(path)
    if (path == "/") continue
    wrong(entry_path[op_entry[o]] " would be changed through " kept_link_at[host_place[path]] ", a link that keepLinks has shipped. Name the real path.")
  }
}
