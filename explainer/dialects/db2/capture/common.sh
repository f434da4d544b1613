set -u
export DB2OPTIONS=-c # Autocommit, in place of any other options: db2exfmt sees only committed rows.
work="$to/.capture.$$"
made='' schema='' captured=0 skipped=0 left=0 interrupted=''

# Text is handled as bytes, since in other locales grep, sed and read lose a line that has a broken character.
# Db2's tools still get the user's locale, from which they take their code page.
user_locale=${LC_ALL-}
export LC_ALL=C
run() {
  if [ -n "$user_locale" ]; then LC_ALL=$user_locale; else unset LC_ALL; fi 2>/dev/null
  "$@" >"$work/out" 2>&1 </dev/null
  status=$?
  export LC_ALL=C
  return "$status"
}

# A pipe or $(...) can lose the connection, so db2 always writes to a file. Status 4 and above is an error.
sql() {
  run db2 -x "$@"
  [ "$status" -lt 4 ]
}
# The last tool's message on one line, without the CLP's preamble.
said() {
  awk '{ for (i = 1; i <= NF; i++) text = text (text == "" ? "" : " ") $i }
    END { if (text ~ /^DB21034E/ && match(text, /SQL[0-9]+[NCW]/)) text = substr(text, RSTART); print text }' "$work/out"
}
# No control character reaches the terminal.
say() { printf '%s\n' "$*" | tr -d '\000-\011\013-\037\177' | sed "s/$(printf '\302[\200-\237]')//g" >&2; }
give_up() { say "capture: $*"; exit 2; }
skip() { say "skipped $1: $2"; skipped=$((skipped + 1)); }
# Some systems' sed drops a last line that has no newline.
literal() { printf "'%s'" "$(printf '%s\n' "$1" | sed "s/'/''/g")"; }
no_tables() {
  give_up "there are no explain tables. Create them with:" \
    "db2 \"CALL SYSPROC.SYSINSTALLOBJECTS('EXPLAIN', 'C', CAST(NULL AS VARCHAR(128)), CAST(NULL AS VARCHAR(128)))\""
}
no_authority() { give_up "$(said) Ask for: GRANT SQLADM ON DATABASE, and SELECT, INSERT and DELETE on the explain tables."; }

# Stops on an error that every statement would meet, and skips this one on any other.
refused() {
  case $(said) in
    *SQL0219N*) no_tables ;;
    *SQL0220N*) give_up "the explain tables are of an older release. Migrate them with db2exmig." ;;
    *SQL0551N*EXPLAIN_* | *SQL0551N*MON_GET* | *SQL0552N*) no_authority ;;
    *SQL1024N* | *SQL1224N* | *SQL30081N*) give_up "the connection is lost: $(said)" ;;
    *SQL20501N*) skip "$1" "it has left the package cache" ;;
    *) skip "$1" "$(said)" ;;
  esac
}

instances() { printf '"%s".EXPLAIN_%s' "$(printf '%s\n' "$schema" | sed 's/"/""/g')" "$1"; }
# The other explain tables follow by cascade. Status 1 means that no row was found.
forget() {
  if [ -n "$made" ] && { ! sql "DELETE FROM $(instances INSTANCE) WHERE $made" || [ "$status" -eq 1 ]; }; then
    say "left rows behind: $(said) With DELETE granted, run: DELETE FROM $(instances INSTANCE) WHERE $made"
    left=1
  fi
  made=''
}

# Formats the one instance that was just made into $work/plan. Takes its requester (as SQL), time, name and schema.
format() {
  made="EXPLAIN_REQUESTER = $1 AND EXPLAIN_TIME = $(literal "$2")"
  made="$made AND SOURCE_NAME = $(literal "$3") AND SOURCE_SCHEMA = $(literal "$4")"
  rm -f "$work/plan"
  run db2exfmt -d "$database" -e "$schema" -w "$2" -n "$3" -s "$4" '-#' 0 -o "$work/plan"
  formatted=$?
  cp "$work/out" "$work/formatted"
  forget
  cp "$work/formatted" "$work/out"
  # A whole report ends with its objects, unless it reads none.
  [ "$formatted" -eq 0 ] && grep -Eqs '^Objects Used in Access Plan|GENROW' "$work/plan"
}

# Moves the plan into place. Takes its name in the folder.
keep() {
  target="$to/$1"
  { mkdir -p "${target%/*}" && mv -f "$work/plan" "$target" && printf './%s\n' "$1" >>"$work/written"; } ||
    give_up "cannot write $target"
  captured=$((captured + 1))
}

# Takes the arguments with which find chooses the files that belong to this capture.
finish() {
  (cd "$to" && find . "$@" -name '*.exfmt' ! -type d) | sort >"$work/present"
  sort "$work/written" | comm -13 - "$work/present" >"$work/old"
  if [ -s "$work/old" ]; then
    say "This capture did not write these plans, so they may be out of date. Delete those that you no longer need:"
    while IFS= read -r name; do say "  $to/${name#./}"; done <"$work/old"
  fi
  say "$captured captured in $to, $skipped skipped."
  [ -z "$interrupted" ] || give_up "interrupted before the end."
  [ $((skipped + left)) -eq 0 ] || exit 1
}

for tool in db2 db2exfmt; do
  command -v "$tool" >/dev/null || give_up "$tool is not on the PATH. Run this as the instance owner, or source db2profile."
done
{ mkdir -p "$to" && rm -rf "$work" && mkdir -m 700 "$work" && touch "$work/written"; } || give_up "cannot write in $to"
# TERMINATE also ends the CLP's background process.
trap 'forget; sql "CONNECT RESET"; sql TERMINATE; rm -rf "$work"' EXIT
# The statement at hand is finished first, so that its explain rows are deleted.
trap 'interrupted=1' HUP INT QUIT TERM
sql "CONNECT TO $database" || give_up "cannot connect: $(said)"
