"""A bad file gives an error that names the cause and the line."""

import gzip
import random
import warnings

import pytest
from model_files import SAMPLES, WRITTEN, load_edited, load_text

from likely.errors import FileFormatError, LikelyError, LikelyWarning, ModelError, TooLarge
from likely.formats import read_model

ALL_SAMPLES = sorted(path.name for path in SAMPLES.iterdir())
LAST_ROW = "  (wet, off) 0.9, 0.1;\n"
HOSE_STATES = "type discrete [ 2 ] { on, off };"
PRIOR = "data = ( 0.5 0.3 0.2 );"


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("garden.bif", LAST_ROW, "", 22, "Lawn has no row for Season = wet, Hose = off"),
        ("garden.bif", "(wet, off)", "(wet, on)", 28, "second row for Season = wet, Hose = on"),
        ("garden.bif", "(wet, off)", "(wet, of)", 28, "Did you mean 'off'"),
        ("garden.bif", "(wet, off)", "(wet)", 28, "key of this row of Lawn has 1 entries"),
        ("garden.bif", "0.3;\n  (mild) 0.4,", "0.3, 0.4;\n  (mild)", 18, "3 entries, but needs 2"),
        ("garden.bif", "0.9, 0.1", "0.9, 0.4", 22, "Lawn for Season = wet, Hose = off sums to 1.3"),
        ("garden.bif", "0.9, 0.1", "1.2, -0.2", 22, "holds -0.2"),
        ("garden.bif", "0.9, 0.1", "nan, 0.5", 22, "holds nan"),
        ("garden.bif", "| Season, Hose", "| Season, Hoze", 22, "Did you mean 'Hose'"),
        ("garden.bif", "( Season )", "( Hose )", 15, "3 entries, but needs 2"),
        ("garden.bif", "[ 3 ]", "[ 4 ]", 3, "declares 4 states, but lists 3"),
        ("garden.bif", "on, off }", "on, on }", 8, "more than once"),
        ("garden.bif", "variable Lawn", "variable Hose", 11, "already defined on line 8"),
        ("garden.bif", LAST_ROW, "table" + " 0.5" * 12 + ";", 22, "both a whole table"),
        ("noisy.bif", "probability ( Call", "// ", 6, "Call has no table"),
        ("noisy.bif", "(2, 0)", "(2, 1)", 14, "no row for Load = 2, Wear = 0"),
        ("noisy.bif", "( Load ) { table", "( Load | Call ) { default", 7, "cycle"),
        ("garden.dsc", "(2) :", "(0) :", 20, "second row for Season = dry"),
        ("garden.net", "( 0.5 0.3 0.2 )", "( 0.5 0.5 )", 16, "2 entries, but needs 3"),
        ("garden.xmlbif", "0.5 0.3 0.2", "0.5 0.3 0.3", 19, "Season sums to 1.1"),
        ("kinds.xdsl", "no yes yes", "no yes yse", 11, "Did you mean 'yes'"),
        ("kinds.xdsl", "1 2 0 0 1", "1 1 0 0 1", 13, "each state of each parent once"),
        ("garden.uai", " 0.5 0.3", " -0.5 0.3", 14, "holds -0.5"),
    ],
)
def test_invalid_models(tmp_path, name, old, new, line, cause):
    with pytest.raises(ModelError, match=f"{name}, line {line}: .*{cause}") as raised:
        load_edited(tmp_path, name, old, new)
    assert isinstance(raised.value, FileFormatError)


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("garden.bif", "0.9, 0.1", "0.9, O.1", 28, "Expected a number, found 'O.1'"),
        ("garden.bif", "0.9, 0.1", "0.9, 0.1_0", 28, "Expected a number"),
        ("garden.bif", 'year"', "year", 5, "string starts here and is never closed"),
        ("garden.bif", "variable Hose", "/* variable Hose", 8, "comment .* never closed"),
        ("garden.bif", HOSE_STATES, "type continuous;", 9, "Hose is a continuous variable"),
        ("noisy.bif", "function max", "function sum", 9, "Wear has the function 'sum'"),
        ("garden.dsc", "(2) :", "(3) :", 19, "a position from 0 to 2 for Season"),
        ("garden.net", "0.25 0.75", "0.25 x", 30, "Expected a number, found 'x'"),
        ("garden.net", "discrete node Hose", "function Hose", 14, "Hose is a function node"),
        ("garden.net", "discrete node", "function node", 14, "Hose is a function node"),
        ("garden.net", "discrete node Hose", "instance H : Tap ()", 14, "H is an instance"),
        ("garden.net", PRIOR, "model_data = (Binomial (2, 0.5));", 16, "Season .* expression"),
        ("garden.net", PRIOR, "dta = ( 0.5 0.3 0.2 );", 16, "no field data"),
        ("garden.net", PRIOR, f"a = 1 {PRIOR}", 16, "does not end with a semicolon"),
        ("garden.dne", "kind = NATURE", "kind = NOVEL", 9, "Season is a novel node"),
        ("garden.dne", "kind = CONSTANT", "kind = DISCONNECTED", 8, "Heading is a disconnected"),
        ("garden.dne", "chance = CHANCE", "delays = ((0), (1))", 31, "Lawn has a time delay"),
        ("garden.dne", "probs = (0.5, 0.3, 0.2)", 'equation = "x"', 15, "Season .* equation"),
        ("garden.dne", "node Hose", "node Hose (Tap)", 20, "inheritance"),
        ("garden.dne", "node Lawn", "nod Lawn", 29, "Expected a node"),
        ("garden.dne", "node Lawn", "a = 1 node Lawn", 29, "ends with a semicolon"),
        ("kinds.dne", "0.5, 0);", "0.5, 0) visual V1 {};", 2, "ends with a semicolon"),
        ("kinds.dne", "((0, 1), (1, 0))", "(0, 1)", 6, "2 entries, but needs 4"),
        ("kinds.dne", "(@imposs, @imposs)", "(@undef, @undef)", 4, "found '@undef'"),
        ("garden.xmlbif", '"nature">\n  <NAME>', '"novel"><NAME>', 9, "Season is a novel node"),
        ("garden.xmlbif", "</FOR><TABLE>", "<TABLE>", 19, "mismatched tag"),
        ("garden.xdsl", "</nodes>", "</nodes><dynamic />", 18, "dynamic time slices"),
        ("garden.xdsl", "</nodes>", '<noisyadder id="E" /></nodes>', 18, "E is a noisy-adder"),
        ("garden.xdsl", "</nodes>", '<novel id="N" /></nodes>', 18, "N is a node of the kind"),
        ("garden.uai", "\n12\n", "\n11\n", 10, "size of the next table, 12"),
        ("garden.uai", "1 0\n", "1 3\n", 7, "a variable from 0 to 2"),
        ("garden.uai", "0.1 0.9\n", "0.1 0.9 7\n", 16, "Expected the end of the file"),
    ],
)
def test_bad_syntax_and_unsupported_features(tmp_path, name, old, new, line, cause):
    with pytest.raises(FileFormatError, match=f"{name}, line {line}: .*{cause}"):
        load_edited(tmp_path, name, old, new)


@pytest.mark.parametrize("ending", [*WRITTEN, ".dne", ".dot", ".pdf"])
@pytest.mark.parametrize("text", ["", " \n", "Dear Sam,\nthe model.", "<html></html>", '{"a": 1}'])
def test_empty_and_foreign_files(tmp_path, ending, text):
    with pytest.raises(FileFormatError, match="line 1: "):
        load_text(tmp_path, f"a{ending}", text)


@pytest.mark.parametrize("name", [name for name in ALL_SAMPLES if not name.endswith(".uai")])
def test_a_truncated_file_is_never_taken_for_a_whole_one(tmp_path, name):
    text = (SAMPLES / name).read_text(encoding="utf-8").rstrip(";\n")
    for length in range(0, len(text), 11):
        with pytest.raises(FileFormatError, match=r"line \d+: "):
            load_text(tmp_path, name, text[:length])


def damaged(content, chance):
    start, other = chance.randrange(len(content)), chance.randrange(len(content))
    end = start + chance.choice([0, 1, 1, 5, 40])
    splice = content[other : other + chance.randrange(60)]
    words = [
        b"",
        splice,
        chance.randbytes(1),
        b"1e999",
        b"-1",
        b"9" * 30,
        *b'{ } ( ) " ; | 0'.split(),
    ]
    return content[:start] + chance.choice(words) + content[end:]


@pytest.mark.parametrize("name", ALL_SAMPLES)
def test_damaged_copies_load_or_give_our_error(tmp_path, name):
    chance, whole, refused = random.Random(name), (SAMPLES / name).read_bytes(), 0
    for _ in range(300):
        (tmp_path / name).write_bytes(damaged(damaged(whole, chance), chance))
        with warnings.catch_warnings(action="ignore", category=LikelyWarning):
            try:
                read_model(tmp_path / name)
            except LikelyError:
                refused += 1
    assert refused > 100


def test_a_cut_gzip_file(tmp_path):
    (tmp_path / "a.bif.gz").write_bytes(gzip.compress((SAMPLES / "garden.bif").read_bytes())[:-20])
    with pytest.raises(FileFormatError, match="truncated gzip"):
        read_model(tmp_path / "a.bif.gz")


@pytest.mark.parametrize("definition", ['"Season"', 'SYSTEM "other.txt"'])
def test_xml_entities_are_refused(tmp_path, definition):
    (tmp_path / "other.txt").write_text("Season")
    with pytest.raises(FileFormatError, match=r"line 5: .*entity 'name'"):
        load_edited(tmp_path, "garden.xmlbif", "]>", f"<!ENTITY name {definition}>]>")


def test_an_external_dtd_is_not_opened(tmp_path):
    (tmp_path / "other.dtd").write_text('<!ENTITY name "Garden">')
    text = (SAMPLES / "garden.xdsl").read_text()
    text = text.replace("<smile ", '<!DOCTYPE smile SYSTEM "other.dtd"><smile ')
    assert len(load_text(tmp_path, "a.xdsl", text).nodes) == 3
    with pytest.raises(FileFormatError, match="entity 'name'"):
        load_text(tmp_path, "a.xdsl", text.replace("Time of year", "&name;"))


def wide_bif(parents):
    names = [f"v{number}" for number in range(parents + 1)]
    variables = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    return f"{variables} probability ({' '.join(names)}) {{ default 0.5 0.5; }}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("table.bif", wide_bif(40)),
        ("axes.bif", wide_bif(3000)),
        ("table.uai", "MARKOV 2 100000 100000 1 2 0 1 10000000000"),
        ("states.uai", "MARKOV 1 10000000000 0"),
        ("states.dne", "bnet a { node b { numstates = 10000000000; }; };"),
        ("deep.xml", "<BIF>" + "<a>" * 1000),
        ("deep.json", '{"a": ' + "[" * 100_000),
    ],
    ids=lambda value: value[:10],
)
def test_limits(tmp_path, name, text):
    with pytest.raises(TooLarge, match=name):
        load_text(tmp_path, name, text)
