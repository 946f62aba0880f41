"""Cuts steps, options, blocks and arguments out of a history for as long as its fault stays."""

from collections.abc import Callable, Hashable, Iterator
from copy import deepcopy

from differential import render
from differential.model import Block, History, walk

Cut = tuple[Hashable, ...]


def shrink(history: History, fails: Callable[[History], bool], attempts: int = 120) -> History:
    """The smallest history found that still `fails`, which is asked at most `attempts` times."""
    verdicts = {str(render.case(history)): True}

    def still_fails(candidate: History) -> bool:
        key = str(render.case(candidate))
        if key not in verdicts and len(verdicts) <= attempts:
            verdicts[key] = fails(candidate)
        return verdicts.get(key, False)

    def cut_all(current: History, cuts: list[Cut]) -> History:
        """Most cuts are harmless, so try many at once, and halve only where that fails."""
        candidate = _without(current, set(cuts))
        if candidate.steps and still_fails(candidate):
            return candidate
        half = len(cuts) // 2
        return cut_all(cut_all(current, cuts[half:]), cuts[:half]) if half else current

    while True:
        before = history
        for propose in (_steps, _blocks, _options, _arguments, _terms):
            history = cut_all(history, list(dict.fromkeys(propose(history))))
        if history == before:
            return history


def _every_block(history: History) -> Iterator[Block]:
    return (block for step in history.steps for block in walk(step.blocks))


def _steps(history: History) -> Iterator[Cut]:
    return (("step", step.uid) for step in history.steps)


def _options(history: History) -> Iterator[Cut]:
    return (("option", step.uid, name) for step in history.steps for name in step.options)


def _blocks(history: History) -> Iterator[Cut]:
    return (("block", block.uid) for block in _every_block(history))


def _arguments(history: History) -> Iterator[Cut]:
    for block in _every_block(history):
        if block.kind != "statement":
            yield from (("argument", block.uid, name) for name in [*block.arguments, "repeat"])


def _terms(history: History) -> Iterator[Cut]:
    for block in _every_block(history):
        if block.kind != "statement":
            yield from (("term", block.uid, name, term) for name, terms in block.arguments.items() for term in terms)


def _without(history: History, cuts: set[Cut]) -> History:
    """A cut to a block applies at every step."""
    history = deepcopy(history)
    history.steps = [step for step in history.steps if ("step", step.uid) not in cuts]
    for step in history.steps:
        step.options = {name: value for name, value in step.options.items() if ("option", step.uid, name) not in cuts}
        step.blocks = _kept(step.blocks, cuts)
    return history


def _kept(blocks: list[Block], cuts: set[Cut]) -> list[Block]:
    for block in blocks:
        block.body = _kept(block.body, cuts)
        block.repeat = None if ("argument", block.uid, "repeat") in cuts else block.repeat
        block.arguments = {
            name: [term for term in terms if ("term", block.uid, name, term) not in cuts]
            for name, terms in block.arguments.items()
            if ("argument", block.uid, name) not in cuts
        }
    return [block for block in blocks if ("block", block.uid) not in cuts]
