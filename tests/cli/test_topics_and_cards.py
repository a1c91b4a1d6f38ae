import json
import subprocess
import sys

import pytest

from quad.cli.app import main
from quad.retrieval import index


@pytest.fixture
def quad(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return stop.value.code, *capsys.readouterr()

    return run


def test_topics_lists_a_users_topic_with_its_documents(quad, tmp_path):
    (tmp_path / "topics/notes").mkdir(parents=True)
    (tmp_path / "topics/notes/a.md").write_text("A note.")
    (tmp_path / "topics/cafe.toml").write_text('proposition = "Open."\ndocuments.for = "notes"')
    listed = {each["name"]: each for each in json.loads(quad("topics", "--json")[1])["topics"]}
    assert list(listed) == ["arts", "cafe", "housing", "transit"]
    assert listed["cafe"]["documents"] == {"for": 1, "against": 0}
    assert "derived by the model (passages: 0, documents: 1)" in quad("topics", "cafe")[1]


def test_cards_lists_a_phase(quad):
    cards = json.loads(quad("cards", "--phase", "Closing", "--json")[1])["cards"]
    assert [card["phase"] for card in cards] == ["closing"] * 6


def test_a_query_shows_cards_and_passages(quad, monkeypatch):
    def embed(texts):
        return [[0.1, "torn" in text, "sewers" in text] for text in texts]

    monkeypatch.setattr(index.Index.__init__, "__defaults__", (False, embed))
    arguments = ["cards", "--query", "torn about sewers", "--topic", "housing"]
    found = json.loads(quad(*arguments, "--json")[1])
    assert found["cards"]["closing"]["id"] == "change-talk"
    assert "against-3" in [passage["id"] for passage in found["passages"]]
    assert "closing: Evoking change talk (change-talk)" in quad(*arguments)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cards", "--phase", "late"], "Choose from opening, middle, closing"),
        (["cards", "--query", " "], "The query is empty"),
        (["cards", "--topic", "housing"], "needs --query"),
        (["topics", "houses"], "No topic is named 'houses'"),
    ],
)
def test_bad_arguments(quad, arguments, message):
    code, _, error = quad(*arguments)
    assert code == 2
    assert message in error


def test_listing_loads_no_heavy_library():
    script = (
        "import sys; from quad.cli.commands import cards, topics; topics.command(); "
        "cards.command(); sys.exit(any(m in sys.modules for m in ('numpy', 'tokenizers')))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
