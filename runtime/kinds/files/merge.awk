# Takes a set's edit back out of a file that someone else has changed since. It reads three texts, each after its number of
# lines: the OLD file, the set's DRAFT, and the file as it is NOW. It fails if the two changes touch the same lines.

BEGIN {
  OLD = 1
  DRAFT = 2
  NOW = 3
}

!left {
  left = $1 + 1
  file++
  next
}

{
  text[file, ++size[file]] = $0 ""
  left--
}

END {
  compare(OLD, 1, size[DRAFT], 1, size[OLD])
  compare(NOW, 1, size[DRAFT], 1, size[NOW])
  for (i = 1; i <= size[DRAFT] + 1; i++) {
    if ((OLD, i) in is_dropped && (NOW, i) in is_dropped || is_split(OLD, NOW, i) || is_split(NOW, OLD, i)) exit 1
    # What is only added here comes before what replaces this line.
    first = (OLD, i) in is_dropped ? NOW : OLD
    put_added(first, i)
    put_added(OLD + NOW - first, i)
    if (i <= size[DRAFT] && !((OLD, i) in is_dropped) && !((NOW, i) in is_dropped)) put(text[DRAFT, i])
  }
}

# Notes which of these lines of the draft the file f lacks, and what it has in their place.
function compare(f, from, to, its_from, its_to,    anchor) {
  while (from <= to && its_from <= its_to && text[DRAFT, from] == text[f, its_from]) {
    from++
    its_from++
  }
  while (from <= to && its_from <= its_to && text[DRAFT, to] == text[f, its_to]) {
    to--
    its_to--
  }
  if (find_anchor(f, from, to, its_from, its_to, anchor)) {
    compare(f, from, anchor[DRAFT] - 1, its_from, anchor[f] - 1)
    compare(f, anchor[DRAFT] + 1, to, anchor[f] + 1, its_to)
    return
  }
  added_from[f, from] = its_from
  added_to[f, from] = its_to
  for (; from <= to; from++) is_dropped[f, from] = 1
}

# A line that both ranges have: one that each has only once, if there is any, and the nearest to the middle.
function find_anchor(f, from, to, its_from, its_to, anchor,    i, line, own, its, place, cost, least) {
  for (i = from; i <= to; i++) own[text[DRAFT, i]]++
  for (i = its_to; i >= its_from; i--) {
    its[text[f, i]]++
    place[text[f, i]] = i
  }
  for (i = from; i <= to; i++) {
    line = text[DRAFT, i]
    if (!(line in place)) continue
    cost = own[line] * its[line] == 1 ? 2 * i - from - to : to + i
    if (cost < 0) cost = -cost
    if (least != "" && cost >= least) continue
    least = cost
    anchor[DRAFT] = i
    anchor[f] = place[line]
  }
  return least != ""
}

function adds(f, i) {
  return (f, i) in added_from && added_from[f, i] <= added_to[f, i]
}

# Whether the other file adds a line in the middle of what this one replaces.
function is_split(f, other, i) {
  return adds(other, i) && (f, i - 1) in is_dropped && (f, i) in is_dropped
}

function put_added(f, i,    at) {
  if (adds(f, i)) for (at = added_from[f, i]; at <= added_to[f, i]; at++) put(text[f, at])
}

function put(line) {
  printf "%s%s", (written++ ? "\n" : ""), line
}
