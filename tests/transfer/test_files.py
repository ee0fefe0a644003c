import csv
import io
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from providers.catalog import order_sheet
from providers.customers.transfer import COLUMNS
from providers.kit import Code, Refused
from providers.kit.transfer import limits
from providers.kit.transfer.files import table_in
from providers.kit.transfer.headers import suggest
from tests.transfer.importing import workbook

seeded = settings(derandomize=True, database=None, deadline=None)
TITLES, ANN = ["Name", "Email"], ["Ann", "ann@example.org"]


def read(content):
    content = content.encode() if isinstance(content, str) else content
    with table_in(io.BytesIO(content), COLUMNS, "customers") as table:
        return table.header.titles, [cells for _, cells in table.rows]


def repacked(content, changes):
    packed = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(packed, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, changes.get(name, lambda same: same)(source.read(name)))
    return packed.getvalue()


cells = st.text('ab,;\t|"\n é王', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@seeded
@given(
    rows=st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=5),
    above=st.lists(
        st.sampled_from([[], ["", ""], ["Our customers"], ["Exported", "2026-01-04"]]), max_size=3
    ),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_a_table_is_found_however_it_was_saved(rows, above, separator, ending, quoting, mark):
    def line(row):
        csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        return text.getvalue().removesuffix("\r\n") + ending

    assert read(mark + "".join(map(line, [*above, TITLES, [], *rows, ["", ""]]))) == (TITLES, rows)


@seeded
@given(st.binary(max_size=40), st.sampled_from([b"", b"name,email\n", b"PK\x03\x04"]))
def test_any_bytes_are_read_or_refused(tail, start):
    try:
        assert read(start + tail)[0]
    except Refused as refusal:
        assert refusal.fault.code == Code.INVALID_INPUT


def test_a_file_without_titles_keeps_its_first_row():
    assert read("Ann;ann@example.org\nBo;bo@example.org") == (["", ""], [ANN, ["Bo", "bo@example.org"]])


def test_unknown_titles_are_found_under_a_heading():
    assert read("Kundenliste\nKunde;Adresse\nAnn;ann@example.org") == (["Kunde", "Adresse"], [ANN])


def test_a_repeated_header_and_a_separator_line_are_passed_over():
    assert read("sep=;\nName;Email\nAnn;ann@example.org\nName;Email\n") == (TITLES, [ANN])


def test_name_is_the_order_only_in_shopifys_layout():
    assert suggest(["Name", "Lineitem name"], order_sheet.COLUMNS) == {"number": 0, "item": 1}
    assert suggest(["Name", "ORDER_NO.", "Unit Price (EUR)"], order_sheet.COLUMNS) == {
        "number": 1,
        "price": 2,
    }


def test_a_workbook_gives_the_sheet_with_the_columns_and_keeps_what_its_cells_show():
    book = Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("People")
    sheet["B3"], sheet["C3"], sheet["D3"] = "Name", "Phone", "Created at"
    sheet["B4"], sheet["C4"], sheet["D4"] = "Ann", 412, datetime.fromisoformat("2026-03-04 10:30")
    sheet["C4"].number_format = "00000"
    book.save(file := io.BytesIO())
    with table_in(file, COLUMNS) as table:
        assert (table.tab, list(table.rows)) == ("People", [(4, ["", "Ann", "00412", "2026-03-04 10:30:00"])])


def test_a_workbook_that_understates_its_size_is_read_to_the_end():
    change = {"xl/worksheets/sheet1.xml": lambda xml: xml.replace(b'ref="A1:B3"', b'ref="A1:A1"')}
    assert read(repacked(workbook([TITLES, ANN, ANN]), change)) == (TITLES, [ANN, ANN])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b" \n,,\n", "is empty"),
        ("name,email\nZoë,z@example.org".encode("cp1252"), "not UTF-8"),
        ("name\temail\n".encode("utf-16"), "not UTF-8"),
        (
            b'name,email\nAnn,a@example.org\n"Bo,b@example.org\nCy,c@example.org\n',
            "Row 3 has a quotation mark",
        ),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "an xls file"),
        (workbook([TITLES, ANN])[:-200], "damaged"),
        (repacked(workbook([TITLES, ANN]), {"xl/worksheets/sheet1.xml": lambda xml: xml[:-90]}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, reason):
    with pytest.raises(Refused, match=reason):
        read(content)


def with_rows(rows):
    change = {"xl/worksheets/sheet1.xml": lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>")}
    return repacked(workbook([TITLES]), change)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: "name,email\n" + "a,b\n" * (limits.MAX_ROWS + 100), "200,000 rows"),
        (lambda: with_rows(b"<row><c><v>1</v></c></row>" * (limits.MAX_ROWS + 100)), "200,000 rows"),
        (lambda: f"name,email\n{'a' * (limits.MAX_CELL + 1)},b", "Row 2 has more than 131,072"),
        (lambda: "name,email\n" + "a," * limits.MAX_ROW, "Row 2 has more than"),
        (lambda: "name,email\n" + "a," * 501, "500 columns"),
        (
            lambda: repacked(workbook([TITLES]), {"xl/styles.xml": lambda _: bytes(limits.MAX_PART + 1)}),
            "10 MB",
        ),
    ],
)
def test_a_file_over_a_limit_is_refused_before_any_row_is_given(make, reason):
    content = make()
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    with pytest.raises(Refused, match=reason) as refusal, table_in(file, COLUMNS):
        pass
    assert refusal.value.fault.code == Code.LIMIT_EXCEEDED


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_UNPACKED"])
def test_the_limits_of_size(monkeypatch, limit):
    content = workbook([TITLES, ANN])
    monkeypatch.setattr(limits, limit, len(content) - 1)
    with pytest.raises(Refused, match="MB, which is the most"):
        read(content)
