import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngraph.sentences import split_sentences


def texts_of(text, language="en"):
    return [sentence.text for sentence in split_sentences(text, language)]


@pytest.mark.parametrize(
    ("parts", "between", "language"),
    [
        (["Use fruit (e.g. pears).", "Then bake."], " ", "en"),
        (["今天好。", "明天也好！"], "", "en"),
        (["नमस्ते दुनिया।", "यह है।"], " ", "en"),
        (["Τι κάνεις;", "Καλά."], " ", "el"),
        (["Am 3. Mai kam er.", "Gut."], " ", "de-AT"),
        (["A \ud800 and a \0 stay.", "So be it."], " ", "en"),
        (["A heading", "The first paragraph begins right below it."], "\r\n", "en"),
        (["Bring these things", "- a rope", "- a lamp"], "\n", "en"),
        (["He said “It left.", "It was late.”", "Then he went."], " ", "en"),
        (['"Why?" she asked.', '"Go.', 'Now."', 'She wrote "No.".', "It's the boys'."], " ", "en"),
        (['It is 5" wide.', "It is big.", 'And 6" long.'], " ", "en"),
        (["« Il part.", "Il pleut. »", "« Bon. »"], " ", "fr"),
        (["„Er geht.", "Es regnet.“", "»Ja.", "Gut.«"], " ", "de"),
        (["他说：“好。", "行。”", "“走吧。”", "「好。", "行。」"], "", "zh"),
        (['他说："好。"', "我们走了。", '"为什么？"', "她问。"], "", "zh"),
        (["彼は「行こう。", "もう遅い。」と言った。", "それから去った。"], "", "ja"),
        (['그는 "가자.', '늦었다."라고 말했다.', "그리고 떠났다."], " ", "ko"),
        (["«Почему?» — спросила она.", "«Стой!»", "— Нет."], " ", "ru"),
        (["«\u202fPourquoi\u202f?\u202f» demanda-t-elle.", "Il part."], " ", "fr"),
        (["A heading of middling length", "A line" + " so long" * 20, "Another"], "\n", "en"),
        (["no full stop", "nor here"], "\n \n", "en"),
    ],
)
def test_sentences_end_where_a_reader_would_say(parts, between, language):
    assert texts_of(between.join(parts), language) == parts


def test_wrapped_lines_run_on():
    parts = ["The ferry from Port Averil to Sker and Little Sker sails on Friday.", "It is full."]
    for width in range(30, 70):
        found = texts_of(textwrap.fill(" ".join(parts), width))
        assert [" ".join(text.split()) for text in found] == parts


@pytest.mark.parametrize("extra", [30, 200])
@pytest.mark.parametrize("long_line", range(4))
@pytest.mark.parametrize("end", ["", "\n", "\n\n"])
def test_one_long_line_leaves_the_others_wrapped(long_line, extra, end):
    text = "The ferry from Port Averil to Sker and Little Sker sails when the tide is high. " * 3
    lines = textwrap.wrap(text, 50)
    lines[long_line] = lines[long_line].replace(" ", " " + "x" * extra + " ", 1)
    assert [each[-5:] for each in texts_of("\n".join(lines) + end)] == ["high."] * 3


@pytest.mark.parametrize("word", ["好", "ดี", "so "])
def test_a_list_without_capitals_or_full_stops_is_not_taken_for_a_wrapped_paragraph(word):
    lines = [(word * (length // len(word))).strip() for length in (48, 60, 72, 54, 66, 150, 30)]
    assert texts_of("\n".join(lines)) == lines


def test_wrapped_chinese_runs_on_past_a_long_line():
    lines = ["好" * 30, "好" * 30, "好" * 130, "好" * 30, "好。"]
    assert len(texts_of("\n".join(lines))) == 1


def test_a_paragraph_of_many_windows_is_cut_like_a_short_one():
    parts = [f"Dr. Lee counted {number} gulls (e.g. at the quay)." for number in range(1000)]
    parts[500] = "Very " + "long " * 4000 + "indeed."
    assert texts_of(" ".join(parts)) == parts


@given(st.text('aB .!"”«\n\r。😀\ud800\x1c\u2028', max_size=60))
def test_every_character_but_space_is_in_one_sentence_at_its_offsets(text):
    sentences = split_sentences(text)
    assert all(each.text == text[each.start : each.end] != "" for each in sentences)
    assert "".join("".join(texts_of(text)).split()) == "".join(text.split())


def test_a_language_is_a_code():
    with pytest.raises(ValueError, match="such as 'en'"):
        split_sentences("Hello.", "English")
