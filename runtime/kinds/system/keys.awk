# Copies lines for authorized_keys, trimmed. If one is neither a whole key nor a comment, it prints its number alone and fails.

BEGIN {
  DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
  FIELDS["ssh-ed25519"] = 2
  FIELDS["ssh-rsa"] = FIELDS["sk-ssh-ed25519@openssh.com"] = 3
  FIELDS["ecdsa-sha2-nistp256"] = FIELDS["ecdsa-sha2-nistp384"] = FIELDS["ecdsa-sha2-nistp521"] = 3
  FIELDS["sk-ecdsa-sha2-nistp256@openssh.com"] = 4
  FIELDS["ssh-dss"] = 5
}

{
  if (index($0, "\357\273\277") == 1) $0 = substr($0, 4)
  sub(/^[ \t]+/, "")
  sub(/[ \t\r]+$/, "")
  is_good = $0 == "" || /^#/
  for (word = 1; word < NF && !is_good; word++) is_good = $word ~ /^(ssh-|ecdsa-|sk-)/ && is_whole($word, $(word + 1))
  if (!is_good && !bad_line) bad_line = NR
  lines = lines $0 "\n"
}

END {
  printf "%s", bad_line ? bad_line : lines
  exit bad_line > 0
}

# A key is the base64 of fields that each begin with their length in four bytes. The first is its type.
function is_whole(type, text,    size, at, field_size, fields, inner_type, i) {
  if (text !~ "^[A-Za-z0-9+/]+=?=?$" || length(text) % 4) return 0
  sub(/=+$/, "", text)
  size = int(length(text) * 3 / 4)
  for (at = 0; at + 4 <= size; at += 4 + field_size) {
    field_size = 0
    for (i = 0; i < 4; i++) field_size = field_size * 256 + byte(text, at + i)
    if (!fields++) for (i = 0; i < field_size && i + 4 < size; i++) inner_type = inner_type sprintf("%c", byte(text, 4 + i))
  }
  return at == size && inner_type == type && (type in FIELDS ? fields == FIELDS[type] : fields > 1)
}

function byte(text, at,    first, pair) {
  first = int(at * 4 / 3) + 1
  pair = (index(DIGITS, substr(text, first, 1)) - 1) * 64 + index(DIGITS, substr(text, first + 1, 1)) - 1
  return int(pair / (at % 3 == 0 ? 16 : at % 3 == 1 ? 4 : 1)) % 256
}
