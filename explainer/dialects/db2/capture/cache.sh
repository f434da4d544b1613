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
while read -r id member executions time cpu rows_read rows_returned text; do
  if ! sql "CALL SYSPROC.EXPLAIN_FROM_SECTION(x'$id', 'M', NULL, $member, NULL, ?, ?, ?, ?, ?)"; then
    refused "$id ($text)"
    continue
  fi
  schema=$(returned EXPLAIN_SCHEMA) when=$(returned EXPLAIN_TIME)
  if [ -z "$when" ] || ! format "$(literal "$(returned EXPLAIN_REQUESTER)")" "$when" "$(returned SOURCE_NAME)" "$(returned SOURCE_SCHEMA)"; then
    skip "$id ($text)" "no plan was written: $(said)"
    continue
  fi
  # Named by its statement, since the id changes with each compilation. A second section of one statement gets a number.
  sum=$(sed -n '/^Original Statement:/,/^Optimized Statement:/p;/^Access Plan:/q' "$work/plan" | tr -d '[:space:]' | cksum)
  name="q${sum%%[!0-9]*}"
  others=$(grep -c "^${name}[-.]" "$work/csv")
  [ "$others" -eq 0 ] || name="$name-$((others + 1))"
  mv "$work/plan" "$to/$name.exfmt" || exit 2
  echo "$name.exfmt,$id,$executions,$time,$cpu,$rows_read,$rows_returned" >>"$work/csv"
  captured=$((captured + 1))
done <"$work/top"
[ "$captured" -eq 0 ] || mv "$work/csv" "$to/workload.csv" || exit 2

if db2look -d "$database" -e -o "$work/ddl" >"$work/out" 2>&1 </dev/null && grep -qs 'CREATE TABLE' "$work/ddl"; then
  mv "$work/ddl" "$to/catalog.ddl" || exit 2
else
  skip catalog.ddl "db2look wrote no table: $(said)"
fi
finish
