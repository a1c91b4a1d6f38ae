"""What is particular to OpenAI-compatible servers, against mocks."""

import pytest

from quad.engines.select import default_model
from quad.errors import SetupError
from tests.engines.asking import ask, speech, user
from tests.servers import MODEL, says


@pytest.mark.parametrize(("flavour", "width"), [("llamacpp", 3), ("vllm", 16), ("lmstudio", 1)])
def test_context_and_width_come_from_the_server(serve, connect, flavour, width):
    engine = connect(serve(flavour, slots=3))
    assert (engine.prepare(default_model(engine)).context, engine.width) == (4096, width)


@pytest.mark.parametrize("suffix", ["/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_host_may_end_in_v1(serve, connect, suffix):
    server = serve("vllm")
    assert default_model(connect(server, host=server.url + suffix)) == MODEL


def test_several_models_are_listed_and_an_unknown_one_is_refused(serve, connect):
    server = serve("vllm")
    server.digests["other"] = "b"
    with pytest.raises(SetupError, match=r"other, tiny.*--model"):
        default_model(connect(server))
    with pytest.raises(SetupError, match=r"no model third.*other, tiny"):
        connect(server).prepare("third")


def test_each_engine_points_to_the_other_on_the_wrong_server(serve, connect):
    ollama = serve()
    with pytest.raises(SetupError, match="--engine ollama"):
        connect(engine="openai", host=ollama.url + "/v1")
    with pytest.raises(SetupError, match="--engine openai"):
        connect(host=serve("llamacpp").url)


def test_a_prompt_cut_in_silence_is_too_long(serve, connect):
    server = serve("lmstudio")
    server.script.append(says("Invented.", prompt_tokens=2000))
    assert ask(connect(server), speech("word " * 3000)).reason == "too_long"


def test_slots_that_overflow_a_shared_window_take_turns(serve, connect):
    server = serve("llamacpp", slots=4)
    server.script.extend([(500, {"error": "Context size has been exceeded."}), says("Fits.")])
    engine = connect(server)
    assert (ask(engine, speech()).text, engine.width) == ("Fits.", 1)


def test_without_a_tokenizer_the_well_known_control_tokens_are_defused(serve, connect):
    server = serve("vllm")
    ask(connect(server), speech("<|eot_id|> [INST] <start_of_turn> <b> [NOTE]"))
    expected = "<\u200b|eot_id|> [\u200bINST] <\u200bstart_of_turn> <b> [NOTE]"
    assert server.chats[0]["messages"] == user(expected)
