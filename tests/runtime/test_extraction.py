import asyncio

import pytest

from runtime.knowledge import extraction
from runtime.knowledge.extraction import extract, extracted
from runtime.knowledge.index import prepare, search
from runtime.knowledge.pointer import Pointer
from runtime.knowledge.store import DocumentStore
from runtime.tools.tool import ToolFailed
from tests.support.documents import excel, locked_pdf, pdf, scan, word, zipped

slow = pytest.mark.slow
PRICES = "Item;Price\r\nCafé crème;3,50 €\r\nThé glacé;2,80 €\r\n"
ROWS = "Item | Price\nItem: Café crème | Price: 3,50 €\nItem: Thé glacé | Price: 2,80 €"


@pytest.fixture
def store(tmp_path):
    return DocumentStore(tmp_path / "documents")


async def sections(store, name, data):
    found = await extract(store, store.put(data), name)
    assert found.failure == ""
    return [(each.place, each.text) for each in found.sections]


async def test_a_pdf_keeps_its_page_numbers_and_is_read_once(store):
    pointer = store.put(pdf("Kettles may be returned within 17 days.", "", "Café"))
    assert extracted(store, pointer, "a.pdf") is None
    found = await extract(store, pointer, "a.pdf")
    assert found.text == "[page 1]\nKettles may be returned within 17 days.\n\n[page 3]\nCafé"
    assert found.summary == "3 pages, 1 without text"
    assert extracted(store, pointer, "other name.PDF") == found


async def test_word_html_and_markdown_are_cut_at_their_headings(store):
    html = b"<nav>Menu</nav><script>no()</script><h1>Returns</h1><p>17 days</p><h1>Repairs</h1><p>Free</p>"
    found = await asyncio.gather(
        sections(store, "a.docx", word("# Returns", "17 days", "# Repairs", "Free")),
        sections(store, "a.html", html),
        sections(store, "a.md", b"# Shop\r\n## Returns\r\n```\r\n# code\r\n```\r\n## Repairs\r\nFree"),
    )
    assert found[0] == found[1] == [("Returns", "# Returns\n\n17 days"), ("Repairs", "# Repairs\n\nFree")]
    assert [place for place, _ in found[2]] == ["Shop > Returns", "Shop > Repairs"]


async def test_every_row_of_a_visible_sheet_has_its_headers(store):
    rows = [["Price list"], [], ["Item", "Price"], *([f"Kettle {n}", n + 0.1] for n in range(60))]
    found = await sections(store, "a.xlsx", excel({"Prices": rows, "Costs": [["Margin", 5]]}, hidden=["Costs"]))
    assert found[0][1].startswith("Price list\nItem | Price\nItem: Kettle 0 | Price: 0.1\n")
    assert found[-1][0].startswith("Prices, row") and found[-1][0].endswith("63")
    assert found[-1][1].endswith("Item: Kettle 59 | Price: 59.1")


async def test_tables_in_a_page_keep_their_columns_and_long_ones_their_header(store):
    page = f"""
        <h1>Short</h1><table><tr><th>Aisle<th>Item<tr><td rowspan=2>Kitchen<td>Kettle<tr><td>Pan | lid</table>
        <h1>Long</h1><table><tr><td colspan=3>Sales<tr><th rowspan=2>Shop<th colspan=2>2024<tr><th>Q1<th>Q2
        {"".join(f"<tr><td>Shop {n}<td>{n}<td>0" for n in range(600))}</table>
        <table><tr><td>Menu<td><h1><a href="https://shop.example">Layout</a></h1><p><b>Re</b>fund 10<sup>2</sup></table>
    """
    found = dict(await sections(store, "a.html", page.encode()))
    assert found["Short"].endswith("| Kitchen | Kettle |\n| Kitchen | Pan \\| lid |")
    assert "\nShop: Shop 599 | 2024 Q1: 599 | 2024 Q2: 0\n" in found["Long"]
    assert found["Layout"].endswith("\nRefund 10^2")


async def test_markdown_loses_its_embedded_pictures_and_no_cell(store):
    text = "![Map](data:image/png;base64,QUJD)\n\nItem|Price\n-|-\n" + "Pan|5\n" * 90 + "Mug|2|chipped"
    [(_, found)] = await sections(store, "a.md", text.encode())
    assert found.startswith("![Map]()\n") and found.endswith("Item: Pan | Price: 5\nMug|2|chipped")


async def test_a_header_may_have_two_rows_and_a_row_of_values_is_not_its_second(store):
    years = [["Shop", "2023", "", "2024", ""], ["", "Q1", "Q2", "Q1", "Q2"], ["North", 1, 2, 3, 4]]
    names = [["Desk", "Name", ""], [1, "Ada", "King"], [2, "Nia", "Bell"]]
    (_, first), (_, second) = await sections(store, "a.xlsx", excel({"A": years, "B": names}))
    assert first.endswith("Shop: North | 2023 Q1: 1 | 2023 Q2: 2 | 2024 Q1: 3 | 2024 Q2: 4")
    assert second.endswith("Desk: 1 | Name: Ada | King\nDesk: 2 | Name: Nia | Bell")


async def test_names_beside_their_values_have_no_header(store):
    assert await sections(store, "a.csv", b"Pan,$5\nMug,$2") == [("rows 1-2", "Pan | $5\nMug | $2")]


async def test_a_cell_that_is_merged_down_a_column_is_in_each_row(store):
    data = excel({"A": [["Aisle", "Item"], ["Kitchen", "Kettle"], ["", "Pan"]]}, merged="A2:A3")
    assert (await sections(store, "a.xlsx", data))[0][1].endswith("Aisle: Kitchen | Item: Pan")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
async def test_a_csv_file_as_spreadsheets_save_it(store, encoding):
    assert await sections(store, "a.csv", PRICES.encode(encoding)) == [("rows 1-3", ROWS)]


@slow
@pytest.mark.parametrize("text", ["It\u2019s fine now", "¿Señor? ½ 20°C"])
async def test_an_old_code_page_is_read_and_named(store, text):
    found = await extract(store, store.put(text.encode("cp1252")), "a.txt")
    assert (found.sections[0].text, found.summary) == (text, "3 words, read as windows-1252")


@slow
@pytest.mark.parametrize("encoding", ["windows-1251", "utf-16"])
async def test_a_page_is_read_in_the_encoding_that_it_names(store, encoding):
    page = f'<meta charset="{encoding}"><p>Щи да каша'.encode(encoding)
    assert await sections(store, "a.html", page) == [("", "Щи да каша")]


@slow
@pytest.mark.parametrize("head", ["", '<meta charset="ISO-8859-1">', '<meta charset="us-ascii">'])
async def test_a_western_page_is_read_as_a_browser_reads_it(store, head):
    text = "It\u2019s €5 at the café"
    assert await sections(store, "a.html", f"{head}<p>{text}".encode("cp1252")) == [("", text)]


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.pdf", scan, "probably a scan"),
        ("a.pdf", locked_pdf, "locked with a password"),
        ("a.pdf", lambda: b"", "is empty"),
        ("a.pdf", lambda: pdf("Cut short")[:90], "damaged"),
        ("a.csv", lambda: b'Item,Size\n"Pipe,3\nPan,4\n', "row 2 is never closed"),
        ("a.txt", lambda: b" \n\n", "no text"),
        ("a.exe", lambda: b"MZ", "a kind that cannot be read"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        pytest.param("a.txt", lambda: word("Misnamed"), "not a text file", marks=slow),
        pytest.param("a.docx", lambda: zipped({"word/document.xml": bytes(310_000_000)}), "unpacks to", marks=slow),
        pytest.param("a.txt", lambda: b"word\n" * 4_100_000, "20,000,000 characters", marks=slow),
    ],
)
async def test_a_file_that_cannot_be_read_says_why(store, name, make, reason):
    found = await extract(store, store.put(make()), name)
    assert reason in found.failure and not found.sections


@slow
@pytest.mark.parametrize(("corner", "reason"), [("XFD1048576", "too many cells"), ("CA1048576", "too much memory")])
async def test_a_vast_sheet_fails_alone(store, corner, reason):
    corners = f'<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="{corner}"><v>1</v></c></row>'
    data = excel({"Vast": corners})
    assert reason in (await extract(store, store.put(data), "a.xlsx")).failure


async def test_a_document_that_ran_out_of_time_is_tried_again_later(store, monkeypatch):
    documents = {"a.pdf": str(store.put(pdf("Slow")))}
    with monkeypatch.context() as busy:
        busy.setattr(extraction, "SECONDS", 0)
        await prepare(store, documents)
    assert "seconds to read" in (await prepare(store, documents))["a.pdf"]
    monkeypatch.setattr(extraction, "RETRY_SECONDS", -1)
    assert await prepare(store, documents) == {} and await search(store, documents, "slow")


async def test_a_pointer_without_its_bytes_is_not_blamed_on_the_document(store):
    with pytest.raises(ToolFailed, match="not here"):
        await extract(store, Pointer.to(b"Text"), "a.txt")
    assert await sections(store, "a.txt", b"Text") == [("line 1", "Text")]
