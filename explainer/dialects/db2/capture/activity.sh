# How much each table is written and each index is read. The counters run from the database's activation, and omit
# what nothing has touched since, so the catalog is joined to them. Db2 puts each line together, which keeps names whole.
quoted() { printf '%s' "'\"' || REPLACE(RTRIM($1), '\"', '\"\"') || '\",'"; }
summed() { printf '%s' "VARCHAR(COALESCE(SUM(M.$1), 0)) || ','"; }
activation='(SELECT MAX(DB_CONN_TIME) AS DB_CONN_TIME FROM TABLE(MON_GET_DATABASE(-2))) AS D'
period="COALESCE(VARCHAR(MAX(D.DB_CONN_TIME)), '') || ',' || VARCHAR(CURRENT_TIMESTAMP)"

# Takes the file's name, its header, and the query after its SELECT.
export_counters() {
  if ! sql "SELECT /* explainer capture */ $3"; then
    skip "$1" "$(said)"
  else
    { echo "$2,DB_CONN_TIME,CAPTURE_TIME" && sed -n 's/ *$//;/^".*[0-9]$/p' "$work/out"; } >"$work/$1" ||
      give_up "cannot write in $to"
  fi
}

# IBM's own script sums the rows over the members, and takes the most scans.
count_activity() {
  export_counters tables.csv TABSCHEMA,TABNAME,ROWS_INSERTED,ROWS_UPDATED,ROWS_DELETED,ROWS_READ,TABLE_SCANS \
    "$(quoted T.TABSCHEMA) || $(quoted T.TABNAME) || $(summed ROWS_INSERTED) || $(summed ROWS_UPDATED)
    || $(summed ROWS_DELETED) || $(summed ROWS_READ) || VARCHAR(COALESCE(MAX(M.TABLE_SCANS), 0)) || ',' || $period
    FROM SYSCAT.TABLES AS T CROSS JOIN $activation
    LEFT JOIN TABLE(MON_GET_TABLE(NULL, NULL, -2)) AS M ON M.TABSCHEMA = T.TABSCHEMA AND M.TABNAME = T.TABNAME
    WHERE T.TYPE IN ('T', 'S') AND T.OWNERTYPE = 'U'
    GROUP BY T.TABSCHEMA, T.TABNAME ORDER BY T.TABSCHEMA, T.TABNAME"
  export_counters indexes.csv \
    TABSCHEMA,TABNAME,INDSCHEMA,INDNAME,IID,INDEX_SCANS,INDEX_ONLY_SCANS,KEY_UPDATES,LASTUSED,CREATE_TIME \
    "$(quoted I.TABSCHEMA) || $(quoted I.TABNAME) || $(quoted I.INDSCHEMA) || $(quoted I.INDNAME)
    || VARCHAR(I.IID) || ',' || $(summed INDEX_SCANS) || $(summed INDEX_ONLY_SCANS) || $(summed KEY_UPDATES)
    || COALESCE(CHAR(MAX(I.LASTUSED), ISO), '') || ',' || VARCHAR(MAX(I.CREATE_TIME)) || ',' || $period
    FROM SYSCAT.INDEXES AS I CROSS JOIN $activation
    LEFT JOIN TABLE(MON_GET_INDEX(NULL, NULL, -2)) AS M
      ON M.TABSCHEMA = I.TABSCHEMA AND M.TABNAME = I.TABNAME AND M.IID = I.IID
    WHERE I.TABSCHEMA <> 'SYSIBM'
    GROUP BY I.TABSCHEMA, I.TABNAME, I.INDSCHEMA, I.INDNAME, I.IID ORDER BY I.TABSCHEMA, I.TABNAME, I.IID"
}

# Beside new metrics, an earlier capture's counters would pass for current.
keep_activity() {
  for name in tables.csv indexes.csv; do
    if [ -f "$work/$name" ]; then
      mv -f "$work/$name" "$to/$name" || give_up "cannot write $to/$name"
    elif [ -f "$to/$name" ]; then
      mv -f "$to/$name" "$to/$name.old" || give_up "cannot rename $to/$name, which is from an earlier capture"
      say "$to/$name was from an earlier capture, and is now $name.old."
    fi
  done
}
