"""Made-up traffic between partitions."""

from random import Random

from explainer.advisor.traffic import Link, MappedTable, TablePlace, Traffic

STAR = Traffic(
    [
        MappedTable("DW.SALES", 2e9, TablePlace(("SALE_ID",), "ALL"), TablePlace(("CUST_ID",), "ALL")),
        MappedTable("DW.RETURNS", 1e8, TablePlace(("SALE_ID",), "ALL"), TablePlace(("SALE_ID",), "ALL")),
        MappedTable("DW.CUSTOMER", 5e7, TablePlace(("ID",), "ALL"), TablePlace(("ID",), "ALL")),
        MappedTable("DW.STORE", 900, TablePlace((), "ONE", True), TablePlace((), "ONE", True, True)),
    ],
    [
        Link(("DW.SALES", "DW.CUSTOMER"), ("CUST_ID", "ID"), 8e8, 0, (1, 0)),
        Link(("DW.SALES", "DW.SALES"), ("ITEM_ID", "ITEM_ID"), 2e8, 2e8, (0,)),
        Link(("DW.SALES", "DW.STORE"), ("", ""), 5e6, 0, (2,)),
        Link(("DW.SALES", "DW.RETURNS"), ("SALE_ID", "SALE_ID"), 0, 4e8, (2,)),
        Link(("DW.RETURNS", "DW.CUSTOMER"), ("", ""), 0, 0, (0,)),
    ],
)


def warehouse(count, name="DW.TABLE_{}"):
    """A fifth of the tables are fact tables, each joined to about half of the others."""
    random, names = Random(count), [name.format(number) for number in range(count)]
    tables = [
        MappedTable(
            table, 1e9 / 2**at, TablePlace(("K",)), TablePlace(("K",) if at % 3 else ("OTHER_K",), has_replica=at > 9)
        )
        for at, table in enumerate(names)
    ]
    links = [
        Link((fact, other), ("K", "K"), 1e9 * random.random() ** 9, random.choice([0, 0, 1e8 * random.random()]), (0,))
        for at, fact in enumerate(names[: max(1, count // 5)])
        for other in names[at + 1 :]
        if at == 0 or random.random() < 0.5
    ]
    return Traffic(tables, sorted(links, key=lambda link: -link.rows_now))
