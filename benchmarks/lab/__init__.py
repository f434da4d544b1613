"""PostgreSQL stands in for Db2, so that advice and the guard can be measured by the clock: make lab."""
