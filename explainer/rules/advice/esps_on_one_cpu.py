from explainer.dialects import NEOVIEW
from explainer.properties import Analysis
from explainer.rules.rule import Claim, Claims, Options, rule
from explainer.wording.operators import named


@rule("esps-on-one-cpu", floor=4, unit="ESPs", dialects={NEOVIEW}, remedy="check which CPUs are available to the query")
def esps_on_one_cpu(analysis: Analysis, options: Options) -> Claims:
    """A node map puts more than half of a fragment's ESPs on one CPU.

    They take turns on it. A map that leaves any choice to run time (-1) is not judged.

    Example: samples/advice/esps-on-one-cpu.explain
    """
    for operator, exchange in analysis.exchanges:
        cpus = exchange.node_map
        if cpus and cpus.size and cpus.size >= options.floor and sum(count for _, count in cpus.pinned) == cpus.size:
            cpu, count = max(cpus.pinned, key=lambda pair: pair[1])
            if count * 2 > cpus.size:
                yield Claim(operator, f"{count} of the {cpus.size} producers of {named(operator)} run on CPU {cpu}")
