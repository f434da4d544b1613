returned() { sed -n "/Parameter Name *: *$1 *\$/{n;s/^[^:]*: \{0,1\}//;s/ *\$//;p;}" "$work/out"; }

# One row for each section, over all members. The text is only for messages.
sql "SELECT /* explainer capture */ HEX(EXECUTABLE_ID), MIN(MEMBER), MAX(NUM_EXEC_WITH_METRICS),
  SUM(COORD_STMT_EXEC_TIME), SUM(TOTAL_CPU_TIME), SUM(ROWS_READ), SUM(ROWS_RETURNED),
  MAX(REPLACE(REPLACE(VARCHAR(SUBSTR(STMT_TEXT, 1, 70), 70), CHR(10), ' '), CHR(13), ' '))
  FROM TABLE(MON_GET_PKG_CACHE_STMT(NULL, NULL, NULL, -2))
  WHERE STMT_TYPE_ID LIKE 'DML%' AND STMT_TEXT NOT LIKE '%explainer capture%' AND STMT_TEXT NOT LIKE '%EXPLAIN!_%' ESCAPE '!'
  GROUP BY EXECUTABLE_ID ORDER BY SUM($by) DESC, SUM(ROWS_READ) DESC FETCH FIRST $top ROWS ONLY" ||
  { refused "the package cache"; exit 2; }
grep -E '^ *[0-9A-F]{32,} ' "$work/out" >"$work/top" || stop "the package cache holds no statement. Let the workload run first."

echo FILE,EXECUTABLE_ID,NUM_EXEC_WITH_METRICS,COORD_STMT_EXEC_TIME,TOTAL_CPU_TIME,ROWS_READ,ROWS_RETURNED >"$work/csv"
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
  if [ -z "$when" ] || ! format "$(literal "$(returned EXPLAIN_REQUESTER)")" "$when" "$(returned SOURCE_NAME)" "$(returned SOURCE_SCHEMA)"; then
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

while read -r id member executions time cpu rows_read rows_returned text; do
  file=$(sed -n "s/,$id,.*//p" "$work/held" | head -n 1)
  if explain; then
    [ -n "$file" ] || new_name
    mv "$work/plan" "$to/$file" || exit 2
    captured=$((captured + 1))
  fi
  [ -z "$file" ] || echo "$file,$id,$executions,$time,$cpu,$rows_read,$rows_returned" >>"$work/csv"
done <"$work/top"
[ "$captured" -eq 0 ] || mv "$work/csv" "$to/workload.csv" || exit 2

if db2look -d "$database" -e -o "$work/ddl" >"$work/out" 2>&1 </dev/null && grep -qs 'CREATE TABLE' "$work/ddl" &&
  grep -q '^TERMINATE' "$work/ddl"; then
  mv "$work/ddl" "$to/catalog.ddl" || exit 2
else
  skip catalog.ddl "db2look wrote no whole file: $(said)"
fi
finish
