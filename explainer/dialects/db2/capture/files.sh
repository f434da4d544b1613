# Prints a file's statement on one line, without its terminator and its -- comments. Fails unless it has exactly one.
# Comments in /* */ stay, since they can hold a guideline.
statement_in() {
  LC_ALL=C tr '\r\032' '\n ' <"$1" | LC_ALL=C awk -v q="'" '
    NR == 1 { sub(/^\357\273\277/, "") }
    length($0) {
      for (i = 1; i <= length($0); i++) {
        c = substr($0, i, 1); two = substr($0, i, 2)
        if (quote != "") { if (c == quote) quote = "" }
        else if (two == "/*") { depth++; c = two; i++ }
        else if (depth) { if (two == "*/") { depth--; c = two; i++ } }
        else if (two == "--") break
        else if (c == ";" || (c == "@" && substr($0, i + 1) ~ /^[ \t]*(--.*)?$/)) { ended = begun; continue }
        else if (c != " " && c != "\t") { if (ended) more = 1; begun = 1; if (c == q || c == "\"") quote = c }
        text = text c
      }
      text = text " " }
    END { if (!begun || more || depth || quote != "") exit 1; print text }'
}

# Db2 looks for the explain tables under the user's name, and then in SYSTOOLS.
sql "SELECT TABSCHEMA FROM SYSCAT.TABLES WHERE TABNAME = 'EXPLAIN_INSTANCE' AND TABSCHEMA IN (SESSION_USER, 'SYSTOOLS')
  ORDER BY CASE TABSCHEMA WHEN SESSION_USER THEN 1 ELSE 2 END FETCH FIRST 1 ROW ONLY" || no_authority
schema=$(sed -n '1s/ *$//p' "$work/out")
[ -n "$schema" ] || no_tables

find "$from/" -name '*.[sS][qQ][lL]' ! -type d | sort >"$work/files"
[ -s "$work/files" ] || stop "there is no .sql file in $from"
started=$(date +%H%M%S)
while IFS= read -r file; do
  name=${file#"$from"/} fault=''
  target="$to/${name%.*}.exfmt"
  if [ ! -r "$file" ]; then
    fault="it cannot be read"
  elif [ "$(LC_ALL=C tr -cd '\000' <"$file" | wc -c)" -gt 0 ]; then
    fault="it seems to be UTF-16; save it as UTF-8"
  elif grep -Fqsx -e "$target" "$work/written"; then
    fault="another file has already been explained into $target"
  elif ! statement=$(statement_in "$file"); then
    fault="it must hold exactly one whole statement"
  fi
  if [ -n "$fault" ]; then
    skip "$file" "$fault"
    continue
  fi
  # One argument and no terminator: whatever the text is, Db2 gets one EXPLAIN.
  tag="x$started.$$.$((captured + skipped))"
  if ! sql "EXPLAIN PLAN SET QUERYTAG = '$tag' FOR $statement"; then
    refused "$file"
    continue
  fi
  sql "SELECT EXPLAIN_TIME, SOURCE_NAME, SOURCE_SCHEMA FROM $(instances STATEMENT)
    WHERE QUERYTAG = '$tag' AND EXPLAIN_REQUESTER = SESSION_USER ORDER BY EXPLAIN_TIME DESC FETCH FIRST 1 ROW ONLY" ||
    no_authority
  if ! read -r when source_name source_schema <"$work/out" || [ -z "$when" ] ||
    ! format SESSION_USER "$when" "$source_name" "$source_schema"; then
    skip "$file" "no whole plan was written: $(said)"
    continue
  fi
  printf '%s\n' "$target" >>"$work/written"
  { mkdir -p "${target%/*}" && mv "$work/plan" "$target"; } || exit 2
  captured=$((captured + 1))
done <"$work/files"
finish
