set -u
unset DB2OPTIONS # It could turn off autocommit, or set a terminator.
work="$to/.capture.$$"
made='' schema='' captured=0 skipped=0 left=0

# A pipe or $(...) can lose the connection, so db2 always writes to a file. Status 4 and above is an error.
sql() {
  db2 -x "$1" >"$work/out" 2>&1 </dev/null
  [ $? -lt 4 ]
}
said() { tr -s '[:space:]' ' ' <"$work/out" | tr -cd '[:print:]' | cut -c 1-300; }
say() { printf '%s\n' "$*" | tr -d '\000-\011\013-\037' >&2; }
stop() { say "capture: $*"; exit 2; }
skip() { say "skipped $1: $2"; skipped=$((skipped + 1)); }
literal() { printf "'%s'" "$(printf '%s' "$1" | sed "s/'/''/g")"; }
no_tables() {
  stop "there are no explain tables. Create them with:" \
    "db2 \"CALL SYSPROC.SYSINSTALLOBJECTS('EXPLAIN', 'C', CAST(NULL AS VARCHAR(128)), CAST(NULL AS VARCHAR(128)))\""
}
no_authority() { stop "$(said) Ask for: GRANT SQLADM ON DATABASE, and SELECT, INSERT and DELETE on the explain tables."; }

# Stops on an error that every statement would meet, and skips this one on any other.
refused() {
  case $(said) in
    *SQL0219N*) no_tables ;;
    *SQL0220N*) stop "the explain tables are of an older release. Migrate them with db2exmig." ;;
    *SQL0551N*EXPLAIN_* | *SQL0551N*MON_GET* | *SQL0552N*) no_authority ;;
    *SQL1024N* | *SQL1224N* | *SQL30081N*) stop "the connection is lost: $(said)" ;;
    *SQL20501N*) skip "$1" "it has left the package cache" ;;
    *) skip "$1" "$(said)" ;;
  esac
}

instances() { printf '"%s".EXPLAIN_%s' "$(printf '%s' "$schema" | sed 's/"/""/g')" "$1"; }
# The other explain tables follow by cascade.
forget() {
  if [ -n "$made" ] && ! sql "DELETE FROM $(instances INSTANCE) WHERE $made"; then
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
  db2exfmt -d "$database" -e "$schema" -w "$2" -n "$3" -s "$4" '-#' 0 -o "$work/plan" >"$work/formatted" 2>&1 </dev/null
  status=$?
  forget
  cp "$work/formatted" "$work/out"
  # A whole report ends with its objects, unless it reads none.
  [ "$status" -eq 0 ] && grep -Eqs '^Objects Used in Access Plan|GENROW' "$work/plan"
}

finish() {
  say "$captured captured in $to, $skipped skipped."
  [ $((skipped + left)) -eq 0 ] || exit 1
}

mkdir -p "$work" || exit 2
trap 'forget; db2 connect reset >/dev/null 2>&1; rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
for tool in db2 db2exfmt; do
  command -v "$tool" >/dev/null || stop "$tool is not on the PATH. Run this as the instance owner, or source db2profile."
done
sql "CONNECT TO $database" || stop "cannot connect: $(said)"
