import re

import pytest

from epicrisis_deid.structured import StructuredFinder

FINDER = StructuredFinder()

MARKED = {
    "CONTACT": [
        "call <(617) 555-0142 x23> or <1-800-555-0100>, else (<617.555.0143>)",
        "abroad on <+44 (0)20 7946 0958> or <(+34) 912 34 56 78>",
        "Tel: <030/1234567> Fax <089 / 12 34 56-78>, Tfno. <948 255 400>",
        "mobile is <07700 900123>, pager <44712>",
        "write to <o'neil.b+lab@mail.example.org>, or <İpek@example.com>.",
        "see <https://portal.example/p?id=7>. Or (<www.example.de/x>) or <chart.example.com/u/1>",
        "<portal.example.org?pt=lee&v=2>, <CHART.EXAMPLE.ORG/P/88213>",
        "<example.org:8443/lee>, at <example.org>?",
        "upload to <edc.trials.example.ca/s/104> with 2 mg.kg/day",
        "from <192.0.2.20>, <2001:db8::8a2e:7334> and <fe80::1ff:fe23:4567:890a>; IP <8.8.4.4>",
    ],
    "ID": [
        "has <000-12-3456>, ssn <123 45 6789>",
        "con <12345678A> y <X1234567L>, NHS no. <943 476 5910>",
        "MRN#<A0012345> MRN<12345> mrn: <ab12345> MRN:\n  <445566>",
        "Subscriber ID <XJM771204418>, policy <55-20918>, auth # <PA-771902>",
        "license plate <ABC-123>, serial number <PJN123456H>, DEA <BW1234563>",
        "Fallnummer: <2023-00123>, NHC: <7485341>, NASS: <28 37584930 84>",
        "<1HGCM82633A004352> <DE89 3704 0044 0532 0130 00> <1EG4-TE5-MK73> <QQ 12 34 56 C>",
        "pump <00:1A:2B:3C:4D:5E> or <AA-BB-CC-11-22-33>",
    ],
    "DATE": [
        "at <2021-06-01T23:05:09.5+02:00> and <2021-06-02> 04:17, <202106150832>",
        "<02/27/2019>-<03/01/2019>, <3/14/21>, <14.3.2021>, <14Mar21>",
        "<June 9th, 2018>, the <2nd of May>, <October 2011>",
        "el <3 de marzo de 2020>, el <3 d'abril de 2020>, am <3. März 2020>",
        "born in <1931>, DOB <1/2/30>, Jahrgang <1929>",
    ],
    "AGE": [
        "a <9>-day-old, at <10> weeks of age, for 3 weeks",
        "a <97>-year-old, <92>yo, <101> y/o, aged <95>, <91>-jähriger",
        "de <93 años>, de <noranta-un anys>, <ninety-four>-year-old, <zweiundneunzig>jährige",
    ],
    "LOCATION": [
        "at <12 Alder Brook Rd, Apt 4C>, Denton, TX <76201-1234> or <P.O. Box 12>",
        "<221B Baker Street>, <NW1 6XE>; ZIP <02114>",
        "<Hauptstraße 5a>, <Berliner Straße 12>, <Calle de la Paz, 12>, CP: <28035>",
    ],
}


@pytest.mark.parametrize(("kind", "marked"), [(k, line) for k, lines in MARKED.items() for line in lines])
def test_finds_exactly_what_is_marked(kind, marked):
    text = re.sub("[<>]", "", marked)
    found = [(text[span.start : span.end], span.type) for span, _ in sorted(FINDER.find(text))]
    assert found == [(value, kind) for value in re.findall("<(.*?)>", marked)]


@pytest.mark.parametrize(
    "text",
    [
        "BP 120/80, strength 5/5, 34 2/7 weeks, Apgars 8/9/10, seen 5/14",
        "oxycodone 10/325 mg, titrate 5/10/20 mg, 100-200-300 mg, 1-0-1, 1:100,000",
        "E11.9, I10, CPT 99213, CT 74177, SNOMED 44054006, NCT01234567, rs12345678",
        "ID: CD4 350. ID: 101.2 overnight. pH 7.35 7.40 7.41, viral load 1250000 copies",
        "at 0800 2000 mL in; in March 2000 mg daily; L4-L5; section 1.2.3.4",
        "a 67-year-old, aged 89, age 90 days, 94 years ago, sat 95%",
    ],
)
def test_leaves_clinical_numbers(text):
    assert FINDER.find(text) == []
