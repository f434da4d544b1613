"""Plans of any size, for the tests and the benchmark."""

from tests.support import db2, neoview


def neoview_chain(size, write=neoview.table):
    plan = neoview.scan()
    for _ in range(size - 2):
        plan = neoview.Op("expr", plan)
    return write(neoview.root(plan))


def neoview_join(tables, write=neoview.table, first=0):
    plan = neoview.scan(f"T{first}")
    for number in range(1, tables):
        plan = neoview.join(plan, neoview.scan(f"T{number}"), on=f"(T.K{number - 1} = U.K{number})")
    return write(neoview.root(neoview.exchange(plan)))


def db2_chain(size, write=db2.graph):
    plan = db2.scan()
    for _ in range(size - 2):
        plan = db2.Op("FILTER", plan)
    return write(plan)


def db2_join(tables, write=db2.details):
    plan = db2.scan("APP.T0")
    for number in range(1, tables):
        plan = db2.join(plan, db2.scan(f"APP.T{number}", f"Q{number + 1}"), equal=f"(Q1.K = Q{number + 1}.K)")
    return write(plan)


def nested_temps(depth, write=db2.graph):
    plan = db2.ship()
    for _ in range(depth):
        temp = db2.Op("TEMP", plan)
        plan = db2.join(db2.Op("TBSCAN", temp), db2.Op("TBSCAN", temp))
    return write(plan)
