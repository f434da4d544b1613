# Prints a file's statement without its terminator and its -- comments. Fails with 1 unless it has exactly one.
# Comments in /* */ stay, since they can hold a guideline. A line break stays only between quotes.
statement_in() {
  tr '\032' ' ' <"$1" | awk -v q="'" '
    function take(line,   i, c, two) {
      for (i = 1; i <= length(line); i++) {
        c = substr(line, i, 1); two = substr(line, i, 2)
        if (quote != "") { if (c == quote) quote = "" }
        else if (two == "/*") { depth++; c = two; i++ }
        else if (depth) { if (two == "*/") { depth--; c = two; i++ } }
        else if (two == "--") break
        else if (c == ";" || (c == "@" && substr(line, i + 1) ~ /^[ \t]*(--.*)?$/)) { ended = begun; continue }
        else if (c != " " && c != "\t") { if (ended) more = 1; begun = 1; if (c == q || c == "\"") quote = c }
        text = text c
      }
      text = text (quote == "" ? " " : "\n")
    }
    NR == 1 { sub(/^\357\273\277/, "") }
    { sub(/\r$/, ""); count = split($0, lines, "\r"); if (!count) take(""); for (n = 1; n <= count; n++) take(lines[n]) }
    END { if (!begun || more || depth || quote != "") exit 1; print text }'
}

# Without -q the CLP turns a line break in a literal into a blank.
explain() {
  case $1 in
    *'
'*) sql -q "$1" ;;
    *) sql "$1" ;;
  esac
}

# Db2 looks for the explain tables under the user's name, and then in SYSTOOLS.
sql "SELECT TABSCHEMA FROM SYSCAT.TABLES WHERE TABNAME = 'EXPLAIN_INSTANCE' AND TABSCHEMA IN (SESSION_USER, 'SYSTOOLS')
  ORDER BY CASE TABSCHEMA WHEN SESSION_USER THEN 1 ELSE 2 END FETCH FIRST 1 ROW ONLY" ||
  give_up "cannot look for the explain tables: $(said)"
schema=$(sed -n '1s/ *$//p' "$work/out")
[ -n "$schema" ] || no_tables
[ -z "$default_schema" ] || sql "SET CURRENT SCHEMA = $default_schema" || give_up "cannot set the schema: $(said)"

(cd "$from" && find . -name '*.[sS][qQ][lL]' ! -type d) | sort >"$work/files"
[ -s "$work/files" ] || give_up "there is no .sql file in $from"
started=$(date +%M%S)
while IFS= read -r name; do
  [ -z "$interrupted" ] || break
  name=${name#./}
  file="$from/$name" plan="${name%.*}.exfmt" fault=''
  if [ ! -r "$file" ]; then
    fault="it cannot be read"
  elif [ "$(tr -cd '\000' <"$file" | wc -c)" -gt 0 ]; then
    fault="it seems to be UTF-16; save it as UTF-8"
  elif grep -Fqsx -e "./$plan" "$work/written"; then
    fault="another file has already been explained into $to/$plan"
  else
    statement=$(statement_in "$file" 2>"$work/out")
    case $? in
      0) ;;
      1) fault="it must hold exactly one whole statement" ;;
      *) fault="awk cannot read it: $(said)" ;;
    esac
  fi
  if [ -n "$fault" ]; then
    skip "$file" "$fault"
    continue
  fi
  # One argument and no terminator: whatever the text is, Db2 gets one EXPLAIN.
  tag="x$started$$.$((captured + skipped))" # At most 20 bytes, even with the 8 digits of a process id on AIX.
  if ! explain "EXPLAIN PLAN SET QUERYTAG = '$tag' FOR $statement"; then
    case $default_schema$(said) in
      SQL0204N*) skip "$file" "$(said) For unqualified table names, write this script with --schema." ;;
      *) refused "$file" ;;
    esac
    continue
  fi
  sql "SELECT EXPLAIN_TIME, SOURCE_NAME, SOURCE_SCHEMA FROM $(instances STATEMENT)
    WHERE QUERYTAG = '$tag' AND EXPLAIN_REQUESTER = SESSION_USER ORDER BY EXPLAIN_TIME DESC FETCH FIRST 1 ROW ONLY" || {
    say "left rows behind: those of the explain instance whose QUERYTAG is $tag."
    left=1
    refused "$file"
    continue
  }
  if ! read -r when source_name source_schema <"$work/out" || [ -z "$when" ] ||
    ! format SESSION_USER "$when" "$source_name" "$source_schema"; then
    skip "$file" "no whole plan was written: $(said)"
    continue
  fi
  keep "$plan"
done <"$work/files"
finish ! -name .
