"""Small documents of each kind, made from their text."""

import io
import textwrap
import zipfile
from xml.sax.saxutils import escape

OFFICE = "http://schemas.openxmlformats.org"


def pdf(*pages, trailer=""):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>")
    for text in pages:
        lines = " ".join(f"<{line.encode('cp1252').hex()}> '" for line in textwrap.wrap(text, 95))
        drawing = f"BT /F 10 Tf 12 TL 40 800 Td {lines} ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<<{page}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{end}".encode()


def locked_pdf():
    """No password fits these hashes, the empty one included."""
    return pdf("Secret", trailer=f"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'a' * 64}>/U<{'b' * 64}>>>")


def scan():
    from PIL import Image

    Image.new("1", (40, 40)).save(file := io.BytesIO(), "PDF")
    return file.getvalue()


def word(*paragraphs):
    """One that starts with "# " is a heading."""
    heading = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    body = "".join(
        f"<w:p>{heading * text.startswith('# ')}<w:r><w:t>{escape(text.removeprefix('# '))}</w:t></w:r></w:p>"
        for text in paragraphs
    )
    document = f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>'
    return zipped({"_rels/.rels": _links(("officeDocument", "word/document.xml")), "word/document.xml": document})


def excel(sheets, hidden=(), merged=None):
    """A sheet is a list of rows, or their XML."""
    spaces = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships"'
    listed, files, merges = "", {}, f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
    for number, (name, rows) in enumerate(sheets.items(), start=1):
        state = "hidden" if name in hidden else "visible"
        listed += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="r{number}"/>'
        data = rows if isinstance(rows, str) else "".join(f"<row>{''.join(map(_cell, row))}</row>" for row in rows)
        files[f"xl/worksheets/{number}.xml"] = f"<worksheet {spaces}><sheetData>{data}</sheetData>{merges}</worksheet>"
    files["xl/_rels/workbook.xml.rels"] = _links(*(("worksheet", name.removeprefix("xl/")) for name in files))
    files["xl/workbook.xml"] = f"<workbook {spaces}><sheets>{listed}</sheets></workbook>"
    return zipped(files | {"_rels/.rels": _links(("officeDocument", "xl/workbook.xml"))})


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _cell(value):
    return (
        f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"
    )


def _links(*links):
    kinds = f"{OFFICE}/officeDocument/2006/relationships"
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{kinds}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(links, start=1)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{listed}</Relationships>'
