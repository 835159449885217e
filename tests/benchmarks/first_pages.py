import re

from tests.benchmarks import features
from tests.benchmarks.timing import RUNS, report, timed


def first_pages(browser, person, agent):
    for name, path in (("Home", "/"), ("The studio", f"/agents/{agent}/")):
        report(f"{name} page", [timed(lambda path=path: browser.get(path).raise_for_status()) for _ in range(RUNS)])
    assets = re.findall(r'"(/static/[^"]+\.(?:js|css))"', browser.get("/").text)
    transferred = sum(int(browser.get(asset).headers["Content-Length"]) for asset in assets)
    report("JavaScript and CSS of the first page, as transferred", [transferred / 1000], "kB")
    features.large(person, browser)
