"""Each lesson's exercise rejects its start and its cheats, and accepts its solution and other right answers."""

import html
import re
import tomllib
from pathlib import Path

import pytest
from course import lessons

import tfnb

each_lesson = pytest.mark.parametrize("lesson", lessons.LESSONS, ids=lessons.number)


def variants(lesson, kind):
    path = Path(__file__).parent / "cheats" / f"lesson{lessons.number(lesson)}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")).get(kind, [])


def each_variant(kind):
    found = [(lesson, variant) for lesson in lessons.LESSONS for variant in variants(lesson, kind)]
    return pytest.mark.parametrize(
        ("lesson", "variant"), found, ids=[f"{lessons.number(lesson)} {variant['name']}" for lesson, variant in found]
    )


def verdict(lesson, base, edits=()):
    exercise = lessons.exercise(lesson)
    files = {**lessons.files(lesson, "mine"), **{"start": {}, "solution": exercise.solution}[base]}
    for name, old, new in edits:
        text = files.get(name, "")
        assert old in text
        files[name] = text.replace(old, new) if old else f"{text}\n{new}\n"
    return exercise.check(tfnb.parse(files))


@each_lesson
def test_rejects_the_start(lesson):
    assert not verdict(lesson, "start").passed


@each_lesson
def test_accepts_the_solution(lesson):
    assert [result for result in verdict(lesson, "solution").results if result.status != "met"] == []


@each_lesson
def test_the_saved_card_hides_that_solution(lesson):
    cell = next(cell for cell in lessons.read(lesson).cells if cell.source == "exercise.check(mine)")
    card = cell.outputs[0].data["text/html"]
    hidden = re.search(r"<details><summary[^>]*>One solution</summary>(.*)</details>", card, re.DOTALL)[1]
    without_line_numbers = re.sub(r"<span[^>]*user-select:none[^>]*>[^<]*</span>", "", hidden)
    shown = html.unescape(re.sub(r"<[^>]*>", "", without_line_numbers))
    assert shown == "".join(name + text.rstrip("\n") for name, text in lessons.exercise(lesson).solution.items())


@each_lesson
def test_has_a_cheat(lesson):
    assert variants(lesson, "cheat")


@each_variant("cheat")
def test_rejects_a_cheat(lesson, variant):
    results = verdict(lesson, variant["from"], variant["edits"]).results
    assert any(variant["fails"] in result.goal and result.status == "not met" for result in results), results


@each_variant("answer")
def test_accepts_another_answer(lesson, variant):
    results = verdict(lesson, variant["from"], variant["edits"]).results
    assert [result for result in results if result.status != "met"] == []
