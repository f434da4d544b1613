"""What to do next, for someone who gave something other than a plan."""

import re

_GUIDE = '"How to get a plan"'
_SQL_CODE = re.compile(r"\bSQL(\d{4,5})[NC]\b|\bSQLCODE\s*[=:]\s*-(\d{1,5})\b", re.IGNORECASE)
_OTHER_ERROR = re.compile(r"\bDB2\d{4}E\b|\*\*\* ERROR\[\d+\]")
_NOT_CONNECTED = f"There is no connection to the database. Connect as in step 1 of {_GUIDE}, and try again."
_NO_AUTHORITY = (
    "Your user lacks a privilege. Ask for EXPLAIN or SQLADM authority on the database, and for SELECT and INSERT "
    "on the explain tables."
)
_BY_SQL_CODE = {
    104: "The statement has a syntax error. Correct it, and explain it again.",
    204: "Db2 does not know a name in the statement. Check its spelling, and put the schema before each table.",
    206: "Db2 does not know a column in the statement. Check its spelling, and explain the statement again.",
    219: f"The explain tables do not exist. Create them as in step 2 of {_GUIDE}, and explain the statement again.",
    220: "The explain tables are of an older release. Migrate them with db2exmig, and explain the statement again.",
    551: _NO_AUTHORITY,
    552: _NO_AUTHORITY,
    1024: _NOT_CONNECTED,
    1224: _NOT_CONNECTED,
    30081: _NOT_CONNECTED,
}
_TABLES_EXIST = re.compile(r"\bSQL0601N\b.*\b(?:EXPLAIN|ADVISE)_", re.DOTALL)
_WARNING = re.compile(r"\bSQL\d{4,5}W\b")
_NOT_ON_THE_PATH = re.compile(r"\bdb2\w*'?:? (?:command not found|not found|is not recognized)|not found: db2")
_FILE_NAME = re.compile(r"\s*\S+\.(?:exfmt|expln|explain|txt|out)\s*", re.IGNORECASE)
_WROTE_A_FILE = re.compile(r"^\s*Output is (?:available )?in ", re.MULTILINE)
_WAS_EXPLAINED = re.compile(r"\bDB20000I\b|\bSQL0217W\b")
_COMMENTS = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STATEMENT = re.compile(
    r"""(?:\A|;)[\s("]*(?:db2\s[\s=>"]*)?(?:SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|VALUES|CALL|EXPLAIN)\b""",
    re.IGNORECASE,
)
_MOST_CHARACTERS = 20_000


def next_step(text: str) -> str | None:
    """For a text that holds no plan. It quotes nothing but an SQL code, so it is safe when names are masked."""
    text = text[:_MOST_CHARACTERS]
    if _TABLES_EXIST.search(text):
        return f"This is Db2's error SQL0601, not a plan. The explain tables exist: go on with step 3 of {_GUIDE}."
    if match := _SQL_CODE.search(text):
        code = int(match[1] or match[2])
        step = _BY_SQL_CODE.get(code, f'Run db2 "? SQL{code:04}" to see its cause, and then follow {_GUIDE}.')
        return f"This is Db2's error SQL{code:04}, not a plan. {step}"
    if _OTHER_ERROR.search(text):
        return f"This is an error from the database, not a plan. Correct its cause, and then follow {_GUIDE}."
    if _NOT_ON_THE_PATH.search(text):
        return (
            "This is the shell's error, not a plan. Log in as the instance owner, or load that user's "
            f"sqllib/db2profile. On Windows, open a Db2 command window. Then follow {_GUIDE}."
        )
    if _FILE_NAME.fullmatch(text):
        return 'This is only the name of a file. Press "Choose files" to open it, or paste all of its text.'
    if _WROTE_A_FILE.search(text):
        return 'This is only what the tool printed. The plan is in the file named after "Output is": choose that file.'
    if _WAS_EXPLAINED.search(text):
        return f"This is Db2's reply, not a plan. To write the plan to a file, run db2exfmt as in step 3 of {_GUIDE}."
    if _WARNING.search(text):
        return f"This is a warning from Db2, not a plan. To get the statement's plan, follow {_GUIDE}."
    if _STATEMENT.search(_COMMENTS.sub("", text)):
        return (
            "This is an SQL statement, not its plan. Only the database can make the plan: "
            f"put the statement into step 3 of {_GUIDE}, and bring back the file that it writes."
        )
    return None
