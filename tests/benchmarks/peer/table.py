"""The targets, and the samples set against them in Markdown."""

from dataclasses import dataclass
from statistics import median

from tests.benchmarks.peer.product import PROMPT

OURS, OURS_ON_CLAUDE = ("Greenroom", "api"), ("Greenroom", "claude-sdk")
THEIRS_ON_OPENAI, THEIRS_ON_CLAUDE = ("Omnigent", "openai-agents"), ("Omnigent", "claude-sdk")
TIMES = "\N{MULTIPLICATION SIGN}"


@dataclass
class Row:
    work: str
    figure: str
    unit: str
    ratio: float | None = None
    at_most: float | None = None
    ours: tuple = OURS
    theirs: tuple = (THEIRS_ON_OPENAI, THEIRS_ON_CLAUDE)
    more_is_better: bool = False
    summary: object = median


def percent(samples):
    return 100 * sum(samples) / len(samples)


ON_CLAUDE = {"ours": OURS_ON_CLAUDE, "theirs": (THEIRS_ON_CLAUDE,)}
ROWS = [
    Row("New conversation to first token", "first token", "ms", 20),
    Row("A later turn, to its end", "later turn", "ms", 5),
    Row("Each sandboxed shell call, with its model round trip", "shell call", "ms", 10),
    Row("A reply of 2,000 pieces", "long reply", "ms", 4),
    Row("Such replies whose live stream was cut", "cut", "%", at_most=0, summary=percent),
    Row("Turns a second, 10 conversations at once", "rate", "", 10, more_is_better=True),
    Row("Memory per live conversation that has used its shell", "memory", "MB", 20),
    Row("Idle memory, ready to run agents", "idle", "MB", 2),
    Row("Server start to first page", "start", "ms", 2),
    Row('`run FILE -p "Say hello"`, whole process, not the first time', "command", "ms", 2),
    Row("Processes that those runs leave behind", "left running", "", at_most=0),
    Row("JavaScript and CSS of the first page, as transferred", "assets", "kB", 20),
    Row("Model request for an agent without tools", "request", "bytes", at_most=len(PROMPT) + 1000),
    Row("Both on `claude-sdk`: new conversation to first token", "first token", "ms", 2, **ON_CLAUDE),
    Row("Both on `claude-sdk`: a later turn", "later turn", "ms", 2, **ON_CLAUDE),
    Row("Both on `claude-sdk`: each shell call", "shell call", "ms", 2, **ON_CLAUDE),
]


def amount(value, unit=""):
    return f"{value:,.{0 if value >= 100 or value == int(value) else 1}f} {unit}".strip()


def cells(row, samples):
    """Nothing, unless both products were measured."""
    found = {who: row.summary(taken) for who in (row.ours, *row.theirs) if (taken := samples.get((who, row.figure)))}
    ours = found.pop(row.ours, None)
    if ours is None or not found:
        return None
    theirs = (max if row.more_is_better else min)(found.values())
    if row.ratio:
        ratio = ours / theirs if row.more_is_better else theirs / ours
        verdict, met = [f"{ratio:.1f}{TIMES}", f"{row.ratio}{TIMES}"], ratio >= row.ratio
    else:
        verdict, met = ["", f"at most {amount(row.at_most, row.unit)}"], ours <= row.at_most
    return [row.work, amount(ours, row.unit), amount(theirs, row.unit), *verdict, "yes" if met else "**no**"]


def markdown(head, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def comparison(samples):
    rows = filter(None, (cells(row, samples) for row in ROWS))
    return markdown(["Work", "Greenroom", "Omnigent", "Ratio", "Target", "Met"], rows)


def cpu_shares(samples):
    """The driver and the model share the cores with the product, so this shows how much of a figure is theirs."""
    rows = [
        [
            f"{who[0]}, `{who[1]}`",
            *(amount(samples[who, f"{part} cpu"][0], "ms") for part in ("product", "driver", "model")),
        ]
        for who, figure in samples
        if figure == "model cpu"
    ]
    head = ["CPU for a turn, 10 conversations at once", "The product", "The driver", "The model"]
    return markdown(head, rows) if rows else ""
