# An output parameter of the last CALL. Its labels are translated, even their colons, but its name is not.
returned() {
  awk -v name="$1" '{ sub(/[ \r]*$/, "") }
    found { if (!sub(/^[^:]*: */, "")) sub(/^.*[^ -~] */, ""); print; exit }
    $0 ~ ("[^A-Za-z0-9_]" name "$") { found = 1 }' "$work/out"
}

# What this script and db2exfmt ask is no part of the workload.
not_ours="STMT_TEXT NOT LIKE '%explainer capture%'"
for name in ACTUALS ARGUMENT DIAGNOSTIC GET!_MSGS INSTANCE OBJECT OPERATOR PREDICATE STATEMENT STREAM; do
  not_ours="$not_ours AND STMT_TEXT NOT LIKE '%EXPLAIN!_$name%' ESCAPE '!'"
done

waits='TOTAL_ACT_WAIT_TIME LOCK_WAIT_TIME LOG_DISK_WAIT_TIME LOG_BUFFER_WAIT_TIME POOL_READ_TIME DIRECT_READ_TIME
  PREFETCH_WAIT_TIME FCM_TQ_SEND_WAIT_TIME FCM_TQ_RECV_WAIT_TIME FED_WAIT_TIME'

# One row for each section, over all members. The text is only for messages.
read_cache() {
  header=FILE,EXECUTABLE_ID,NUM_EXEC_WITH_METRICS,COORD_STMT_EXEC_TIME,TOTAL_CPU_TIME,ROWS_READ,ROWS_RETURNED
  sums='' figure_count=5
  for name in $waits; do
    header="$header,$name" sums="$sums SUM($name)," figure_count=$((figure_count + 1))
  done
  sql "SELECT /* explainer capture */ HEX(EXECUTABLE_ID), MIN(MEMBER), MAX(NUM_EXEC_WITH_METRICS),
    SUM(COORD_STMT_EXEC_TIME), SUM(TOTAL_CPU_TIME), SUM(ROWS_READ), SUM(ROWS_RETURNED),$sums
    MAX(REPLACE(REPLACE(VARCHAR(SUBSTR(STMT_TEXT, 1, 70), 70), CHR(10), ' '), CHR(13), ' '))
    FROM TABLE(MON_GET_PKG_CACHE_STMT(NULL, NULL, NULL, -2))
    WHERE STMT_TYPE_ID LIKE 'DML%' AND PLANID IS NOT NULL AND $not_ours
    GROUP BY EXECUTABLE_ID ORDER BY SUM($by) DESC, SUM(ROWS_READ) DESC FETCH FIRST $top ROWS ONLY"
}

# An older Db2 lacks some of the waits, and its error names one at a time. Fails if it names none of them.
leave_out_unknown_wait() {
  message=$(said) known='' unknown=''
  for name in $waits; do
    case $message in
      *SQL0206N*"$name"*) unknown=$name ;;
      *) known="$known $name" ;;
    esac
  done
  waits=$known
  [ -n "$unknown" ]
}

until read_cache; do
  leave_out_unknown_wait || case $(said) in
    *SQL0551N*) no_authority ;;
    *) give_up "cannot read the package cache: $(said)" ;;
  esac
done
# SUBSTR can cut a character in two, so only ASCII is kept.
tr -c '\n -~' '[?*]' <"$work/out" | grep -E '^ *[0-9A-F]{32,} ' >"$work/top"
case $? in
  0) ;;
  1) give_up "the package cache holds no statement. Let the workload run first." ;;
  *) give_up "cannot write in $to" ;;
esac
awk '$4 + $5 + $6 > 0 { measured = 1 } END { exit !measured }' "$work/top" ||
  say "Db2 has measured none of these statements, so they may not be the top ones. Is mon_act_metrics set to NONE?"

# The figures become one word, with commas. The CLP prints a NULL as a dash, which becomes an empty cell.
{ echo "$header" >"$work/csv" && awk -v last=$((figure_count + 2)) '{
    line = $1 " " $2 " "
    for (i = 3; i <= NF; i++) line = line (i > last ? " " $i : "," ($i == "-" ? "" : $i))
    print line
  }' "$work/top" >"$work/sections"; } || give_up "cannot write in $to"
count_activity

# The files of the last run whose sections are still among the top. They keep their names, and their rows if skipped.
: >"$work/held"
while read -r id _; do
  grep -s "^q[-0-9]*\.exfmt,$id," "$to/workload.csv" >>"$work/held"
done <"$work/top"

explain() {
  if ! sql "CALL SYSPROC.EXPLAIN_FROM_SECTION(x'$id', 'M', NULL, $member, NULL, ?, ?, ?, ?, ?)"; then
    refused "$id ($text)"
    return 1
  fi
  schema=$(returned EXPLAIN_SCHEMA) when=$(returned EXPLAIN_TIME)
  if [ -z "$schema" ] || [ -z "$when" ]; then
    give_up "the rows of one explain instance are left behind, since its key cannot be read from this answer: $(said)"
  fi
  if ! format "$(literal "$(returned EXPLAIN_REQUESTER)")" "$when" "$(returned SOURCE_NAME)" "$(returned SOURCE_SCHEMA)"; then
    skip "$id ($text)" "no whole plan was written: $(said)"
    return 1
  fi
}

# By its statement, since the id changes with each compilation. A second section of one statement gets a number.
new_name() {
  sum=$(sed -n '/^Original Statement:/,/^Optimized Statement:/p;/^Access Plan:/q' "$work/plan" | tr -d '[:space:]' | cksum)
  file="q${sum%%[!0-9]*}.exfmt" number=1
  while grep -q "^$file," "$work/csv" "$work/held"; do
    number=$((number + 1))
    file="q${sum%%[!0-9]*}-$number.exfmt"
  done
}

while read -r id member figures text; do
  file=$(sed -n "s/,$id,.*//p" "$work/held" | head -n 1)
  if [ -z "$interrupted" ] && explain; then
    [ -n "$file" ] || new_name
    keep "$file"
  fi
  [ -z "$file" ] || echo "$file,$id$figures" >>"$work/csv" ||
    give_up "cannot write in $to"
done <"$work/sections"
if [ "$captured" -gt 0 ]; then
  mv -f "$work/csv" "$to/workload.csv" || give_up "cannot write $to/workload.csv"
  keep_activity
fi

# -a takes every user's objects, and -l the table spaces, whose page size limits an index key.
if [ -n "$interrupted" ]; then
  skip catalog.ddl "the capture was interrupted"
elif run db2look -d "$database" -a -e -l -o "$work/ddl" && grep -qs 'CREATE TABLE' "$work/ddl" &&
  grep -q '^TERMINATE' "$work/ddl"; then
  mv -f "$work/ddl" "$to/catalog.ddl" || give_up "cannot write $to/catalog.ddl"
else
  skip catalog.ddl "db2look wrote no whole file: $(said)"
  [ ! -f "$to/catalog.ddl" ] || say "$to/catalog.ddl is from an earlier capture, so it may be out of date."
fi
finish ! -name . -prune # A subfolder is another capture's.
