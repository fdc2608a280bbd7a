import csv
import gzip
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_concepts.sources import Filters, read_terminology
from epicrisis_shared.errors import DataError
from epicrisis_shared.terms.entries import Entry, Source

quick = settings(derandomize=True, max_examples=40, deadline=None)


def write(folder, files):
    """Returns the file, or the folder if there are several."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name if len(files) == 1 else folder


TABLE = (
    "id,name,type,parent\nNA,Pain,sign,\n007,Earache,sign,NA\nnull,Gout,,gone\n007,Otalgia,,\n007,Earache,,\n"
)
TABLE_ENTRIES = [
    Entry("NA", ["Pain"], "sign"),
    Entry("007", ["Earache", "Otalgia"], "sign", ["NA"], mentions=["Earache"]),
    Entry("null", ["Gout"]),
]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        *(TABLE.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(TABLE.replace("\n", end) for end in ("\r\n", "\r", "\n\n,,,\n", ",,\n")),
        "\ufeff" + TABLE,
        "sep=;\n" + TABLE.replace(",", ";"),
        'Our terms; "2026, by id\n\n' + TABLE,
        "# " + TABLE,
        TABLE.replace("id,name", "ID,Name"),
        TABLE.replace(",,\n", "\n"),
        TABLE.replace("null", "id,name,type,parent\nnull"),
        re.sub(r"(\w+)", r'"\1"', TABLE),
        "\n".join(",".join(["extra", *reversed(line.split(","))]) for line in TABLE.splitlines()),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read_terminology(write(tmp_path, {"terms.csv": text})) == Source(TABLE_ENTRIES)


cells = st.text('aé0 ,;|\t\n"#\\', min_size=1, max_size=8).filter(str.strip)


@quick
@given(st.dictionaries(cells.map(str.strip), cells, min_size=1), st.sampled_from(",;\t"))
def test_any_table_that_csv_writes_is_read_back(tmp_path_factory, names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "name"), *names.items()])
    source = read_terminology(write(tmp_path_factory.mktemp("table"), {"terms": text.getvalue()}))
    assert source.entries == [Entry(id, [" ".join(name.split())]) for id, name in names.items()]


OBO = r"""format-version: 1.2
data-version: 2026-01-01
default-namespace: sign

[Term]
id: X:1
name: Pain ! a comment
synonym: "Hurt" RELATED []

[Term]
id: X:2
name: Ear \"ache\" {source="a"}
namespace: ear
alt_id: X:20
xref: MESH:D1 "Earache" {source="b"}
synonym: "Otalgia ! \"acute\"" EXACT layperson [url:https\://x]
synonym: "Sore ear" RELATED []
synonym: "pain" RELATED []
synonym: "Ear trouble" BROAD []
synonym: "Left earache" NARROW []
is_a: X:1 ! Pain
is_a: X:3
is_a: X:4

[Term]
id: X:3
name: Old
is_obsolete: true

[Term]
id: X:4

[Term]
id: X:1
exact_synonym: "2-{[oxo]}ache" []

[Typedef]
id: part_of
name: part of
"""


def test_obo(tmp_path):
    earache = ['Ear "ache"', 'Otalgia ! "acute"', "Sore ear"]
    assert read_terminology(write(tmp_path, {"x.obo": OBO})) == Source(
        [
            Entry("X:1", ["Pain", "2-{[oxo]}ache", "Hurt"], "sign"),
            Entry("X:2", earache, "ear", ["X:1"], ["X:20", "MESH:D1"]),
        ],
        release="2026-01-01",
    )


def mesh(kind, *records):
    doctype = f'<!DOCTYPE {kind}RecordSet SYSTEM "absent.dtd">'
    root = f'<{kind}RecordSet LanguageCode="eng">'
    return "\n".join(['<?xml version="1.0"?>', doctype, root, *records, f"</{kind}RecordSet>"])


def descriptor(id, name, *trees):
    numbers = "".join(f"<TreeNumber>{tree}</TreeNumber>" for tree in trees)
    terms = "".join(f"<Term><String>{term}</String></Term>" for term in (f"{name}s", name))
    return (
        "<DescriptorRecord><SeeRelatedList><DescriptorUI>D0</DescriptorUI></SeeRelatedList>"
        f"<DescriptorUI>{id}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>"
        f"<TreeNumberList>{numbers}</TreeNumberList>"
        f"<ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList></DescriptorRecord>"
    )


DESCRIPTORS = mesh(
    "Descriptor", descriptor("D2", "Earache", "C09.1", "C23.888.1.2"), descriptor("D1", "Ear Disease", "C09")
)
SUPPLEMENT = mesh(
    "Supplemental",
    '<SupplementalRecord SCRClass="3"><SupplementalRecordUI>C1</SupplementalRecordUI>'
    "<SupplementalRecordName><String>Rare ear</String></SupplementalRecordName><HeadingMappedToList>"
    "<HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D1</DescriptorUI></DescriptorReferredTo>"
    "</HeadingMappedTo></HeadingMappedToList></SupplementalRecord>",
)


def test_mesh(tmp_path):
    files = {
        "desc2026.xml": DESCRIPTORS,
        "supp2026.xml.gz": gzip.compress(SUPPLEMENT.encode()),
        "qual.xml": "",
    }
    entries = [
        Entry("D2", ["Earache", "Earaches"], "phenotype", ["D1"], ["C09.1", "C23.888.1.2"]),
        Entry("D1", ["Ear Disease", "Ear Diseases"], "disease", [], ["C09"]),
        Entry("C1", ["Rare ear"], "disease", ["D1"]),
    ]
    assert read_terminology(write(tmp_path, files)) == Source(entries, ["en"], "2026")


FSN, SYNONYM, IS_A = "900000000000003001", "900000000000013009", "116680003"
US, GB, PREFERRED = "900000000000509007", "900000000000508004", "900000000000548007"


def rf2(columns, *rows, date="20260101"):
    """A row is its id, `active`, and the given columns."""
    lines = [f"id,effectiveTime,active,{columns}", *(row.replace(",", f",{date},", 1) for row in rows)]
    return "".join(line.replace(",", "\t") + "\r\n" for line in lines)


CONCEPTS = "Snapshot/Terminology/sct2_Concept_Snapshot_INT_20260101.txt"
DESCRIPTION = "conceptId,languageCode,typeId,term"
SNOMED = {
    CONCEPTS: rf2("moduleId", "1,1,m", "2,1,m", "3,0,m", "4,1,900000000000012004"),
    "Full/Terminology/sct2_Concept_Full_INT_20260101.txt": rf2("moduleId", "3,1,m"),
    "Snapshot/Terminology/sct2_Description_Snapshot-en_INT_20260101.txt": rf2(
        DESCRIPTION,
        f'10,1,1,en,{SYNONYM},"Ache',
        f"11,1,1,en,{FSN},Pain (any) (finding)",
        f"20,1,2,en,{FSN},Swelling (disorder)",
        f"21,1,2,en,{SYNONYM},Oedema",
        f"22,1,2,en,{SYNONYM},Edema",
        f"23,0,2,en,{SYNONYM},Dropsy",
        f"30,1,3,en,{SYNONYM},Retired",
        f"40,1,4,en,{SYNONYM},Is a",
    ),
    "Snapshot/Terminology/sct2_Relationship_Snapshot_INT_20260101.txt": rf2(
        "sourceId,destinationId,typeId", f"5,1,2,1,{IS_A}", f"6,0,1,2,{IS_A}", "7,1,1,2,363698007"
    ),
    "Snapshot/Terminology/sct2_RelationshipConcreteValues_Snapshot_INT_20260101.txt": rf2("value"),
    "Snapshot/Refset/Language/der2_cRefset_LanguageSnapshot-en_INT_20260101.txt": rf2(
        "refsetId,referencedComponentId,acceptabilityId",
        f"a,1,{US},20,{PREFERRED}",
        f"b,1,{GB},21,{PREFERRED}",
        f"c,1,{US},22,{PREFERRED}",
    ),
}


def test_snomed(tmp_path):
    entries = [
        Entry("1", ["Pain (any)", '"Ache'], "finding"),
        Entry("2", ["Edema", "Oedema", "Swelling"], "disorder", ["1"]),
    ]
    assert read_terminology(write(tmp_path, SNOMED)) == Source(entries, ["en"], "20260101")


def test_a_snomed_extension_adds_and_retires_rows(tmp_path):
    rows = [f"24,1,2,es,{SYNONYM},hinchazón", f"22,0,2,en,{SYNONYM},Edema"]
    extension = {
        "A/sct2_Description_SpanishExtensionSnapshot-es_INT_20260301.txt": rf2(
            DESCRIPTION, *rows, date="20260301"
        )
    }
    write(tmp_path, SNOMED | extension)
    assert read_terminology(tmp_path).entries[1].names == ["Oedema", "Swelling", "hinchazón"]
    spanish = read_terminology(tmp_path, filters=Filters(languages=["es"]))
    assert (spanish.entries, spanish.languages) == ([Entry("2", ["hinchazón"], "disorder")], ["es"])


def atom(id, name, language="ENG", status="S", source="MSH", code="D1", suppress="N"):
    return f"{id}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|PT|{code}|{name}|0|{suppress}||\n"


def relation(first, kind, second, source="MSH", suppress="N"):
    return f"{first}|A1|AUI|{kind}|{second}|A2|AUI||R1||{source}|{source}|||{suppress}||\n"


UMLS = {
    "META/MRCONSO.RRF": atom("C0000001", "Schmerz", "GER", "P", "MSHGER")
    + atom("C0000001", "Ache", source="SNOMEDCT_US", code="22")
    + atom("C0000001", "Pain", status="P")
    + atom("C0000001", "Dolour", suppress="O")
    + atom("C0000002", "Earache", code="D2")
    + atom("C0000003", "Aspirin", source="MTH", code="NOCODE")
    + atom("C0000004", "Hidden", suppress="Y"),
    "META/MRSTY.RRF": "C0000001|T184|A2|Sign or Symptom|AT1||\nC0000002|T184|A2|Sign or Symptom|AT2||\n"
    "C0000003|T109|A1|Organic Chemical|AT3||\nC0000003|T121|A1|Pharmacologic Substance|AT4||\n",
    "META/MRREL.RRF": relation("C0000002", "PAR", "C0000001")
    + relation("C0000001", "CHD", "C0000002")
    + relation("C0000003", "RO", "C0000001")
    + relation("C0000003", "PAR", "C0000002", suppress="E")
    + relation("C0000003", "PAR", "C0000004"),
}


def test_umls(tmp_path):
    codes = ["MSHGER:D1", "SNOMEDCT_US:22", "MSH:D1"]
    entries = [
        Entry("C0000001", ["Pain", "Ache", "Schmerz"], "Sign or Symptom", [], codes),
        Entry("C0000002", ["Earache"], "Sign or Symptom", ["C0000001"], ["MSH:D2"]),
        Entry("C0000003", ["Aspirin"], "Organic Chemical"),
    ]
    assert read_terminology(write(tmp_path, UMLS)) == Source(entries, ["de", "en"])
    assert read_terminology(tmp_path / "META/MRCONSO.RRF").entries == entries


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        (Filters(languages=["GER"]), ["Schmerz"]),
        (Filters(languages=["de", "en"]), ["Schmerz", "Earache", "Aspirin"]),
        (Filters(sources=["snomedct_us", "MTH"]), ["Ache", "Aspirin"]),
        (Filters(semantic_groups=["chem"]), ["Aspirin"]),
        (Filters(["en"], ["MSH"], ["DISO"]), ["Pain", "Earache"]),
    ],
)
def test_umls_filters(tmp_path, filters, names):
    source = read_terminology(write(tmp_path, UMLS), filters=filters)
    assert [entry.names[0] for entry in source.entries] == names


@pytest.mark.parametrize(
    ("files", "filters", "message"),
    [
        ({"x.obo": OBO}, Filters(languages=["en"]), "obo cannot be filtered by languages"),
        (SNOMED, Filters(semantic_groups=["DISO"]), "snomed cannot be filtered by semantic groups"),
        (SNOMED, Filters(languages=["fr"]), "no language 'fr', only: en"),
        (UMLS, Filters(sources=["MSH", "SNOMED"]), "no source 'SNOMED', only: MSH, MSHGER"),
        (UMLS, Filters(semantic_groups=["Sickness"]), "no semantic group 'SICKNESS', only: ACTI"),
        (UMLS, Filters(["de"], ["MTH"]), "no concept passes the filters"),
        ({"MRCONSO.RRF": atom("C1", "Pain")}, Filters(semantic_groups=["DISO"]), "needs MRSTY.RRF"),
    ],
)
def test_filters_that_cannot_work_are_refused(tmp_path, files, filters, message):
    with pytest.raises(DataError, match=message):
        read_terminology(write(tmp_path, files), filters=filters)


SAMPLES = {"csv": TABLE, "obo": OBO, "mesh": DESCRIPTORS, "umls": UMLS["META/MRCONSO.RRF"]}


@pytest.mark.parametrize("format", SAMPLES)
def test_content_tells_the_format(tmp_path, format):
    expected = read_terminology(write(tmp_path, {"a.dat": SAMPLES[format]}), format)
    saved = gzip.compress(("\ufeff" + SAMPLES[format].replace("\n", "\r\n")).encode())
    assert read_terminology(write(tmp_path, {"b.gz": saved})) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": ""}, "a.csv: the file is empty"),
        ({"a.csv": "id,name\n"}, "a.csv: it holds no active concepts"),
        ({"a.csv": "code,term\n1,a\n"}, "line 1: no header with the columns `id`, `name`"),
        ({"a.csv": "id,name,Name\n1,a,b\n"}, "line 1: there are two columns named `name`"),
        ({"a.csv": 'Title\nid,name\n1,"a\nb"\n2,Pain, acute\n'}, "line 5: there are 3 cells"),
        ({"a.csv": "id,name\n1,a\n,b\n"}, "line 3: the `id` is empty"),
        ({"a.csv": "id,name\n1,a\n2\n"}, "line 3: the `name` is empty"),
        ({"a.csv": 'id,name\n1,"a\n2,b\n'}, "line 2: a cell that opens with a double quote"),
        ({"a.csv": "id,name\n1," + "a" * 1_000_000}, "line 2: a cell is longer than"),
        ({"a.csv": "id,name\n1,a\n2,é\n".encode("cp1252")}, "line 3: not UTF-8"),
        ({"a.csv": TABLE.encode("utf-16")}, "line 1: not UTF-8"),
        ({"a.csv.gz": gzip.compress(TABLE.encode())[:-9]}, "not a gzip file, or a damaged one"),
        ({"a.xlsx": b"PK"}, "save the sheet as CSV"),
        ({"a.obo": "[Term]\nid: X:1\nPain\n"}, "line 3: expected `tag: value`"),
        ({"a.obo": "\n[Term]\nname: Pain\n"}, "line 2: a `[Term]` needs exactly one `id`"),
        ({"a.obo": '[Term]\nid: X:1\nsynonym: "Pain EXACT []\n'}, "line 3: a synonym's text must stand in"),
        ({"a.xml": DESCRIPTORS[:-5]}, "line 6: invalid XML"),
        ({"a.xml": DESCRIPTORS.replace(">D1<", "><")}, "line 5: the record needs <DescriptorUI>"),
        ({"a.xml": DESCRIPTORS.replace(">D1<", ">D2<")}, "line 5: there is already a record D2"),
        ({"a.xml": "<other/>"}, "not MeSH XML"),
        ({"MRCONSO.RRF": atom("C1", "a") + "C2|ENG|\n"}, "MRCONSO.RRF, line 2: a row of MRCONSO"),
        (UMLS | {"META/MRREL.RRF": "C1|PAR|C2|\n"}, "MRREL.RRF, line 1: a row of MRREL"),
        (UMLS | {"old/MRCONSO.RRF": ""}, "more than one MRCONSO"),
        (SNOMED | {CONCEPTS: rf2("moduleId", "1,1,m", "2,1")}, "20260101.txt, line 3: expected 4 cells"),
        (SNOMED | {CONCEPTS: "1\t2\n"}, "line 1: the header has no column `id`"),
        ({name.replace("Snapshot", "Delta"): text for name, text in SNOMED.items()}, "Full and Delta files"),
        ({CONCEPTS: SNOMED[CONCEPTS]}, "give the release's folder"),
        (SNOMED | UMLS, "mixes formats"),
        ({"a.csv": TABLE, "b.csv": TABLE}, "give a file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_place_and_the_cause(tmp_path, files, message):
    with pytest.raises(DataError, match=re.escape(message)) as error:
        read_terminology(write(tmp_path, files))
    assert str(error.value).startswith(str(tmp_path))


def test_a_wrong_path_or_format(tmp_path):
    with pytest.raises(DataError, match="no such file"):
        read_terminology(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="The formats are: obo"):
        read_terminology(tmp_path, "owl")
    with pytest.raises(DataError, match="cannot be read"):
        read_terminology(tmp_path, "csv")


@pytest.mark.parametrize("format", SAMPLES)
@quick
@given(st.integers(0, 700), st.integers(0, 9), st.binary(max_size=3))
def test_a_damaged_file_is_refused_or_gives_sound_entries(tmp_path_factory, format, at, cut, noise):
    data = SAMPLES[format].encode()
    at %= len(data)
    path = write(tmp_path_factory.mktemp("damaged"), {"terms": data[:at] + noise + data[at + cut :]})
    try:
        entries = read_terminology(path, format).entries
    except DataError:
        return
    ids = {entry.id for entry in entries}
    assert len(ids) == len(entries)
    assert all(
        entry.id and entry.names and all(entry.names) and ids >= set(entry.parents) for entry in entries
    )
