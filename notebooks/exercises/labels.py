"""Goals that find an object by its `input` label, so that it may live in any block or module."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from tfnb.exercises import Attempt, Goal, goals


def addresses(attempt: Attempt) -> dict[str, str]:
    """The address of each object that the plan creates, by its label."""
    return {_label(change.after): address for address, change in attempt.plan.changes.items()}


def makes(labels: Iterable[str]) -> Goal:
    wanted = Counter(labels)

    def problem(attempt: Attempt) -> str | None:
        made = Counter(_label(each.attributes) for each in attempt.run.state.instances)
        if missing := wanted - made:
            return f'Nothing has the label "{min(missing)}".'
        return f'There is an extra object, with the label "{min(extra)}".' if (extra := made - wanted) else None

    return Goal(f"It makes the same {wanted.total()} objects", problem)


def about(labels: Iterable[str], goal_for: Callable[..., Goal]) -> Goal:
    """The goal that `goal_for` makes of those objects' addresses."""
    names = list(labels)

    def problem(attempt: Attempt) -> str | None:
        found = addresses(attempt)
        if missing := [name for name in names if name not in found]:
            return f'Nothing has the label "{missing[0]}".'
        return goal_for(*(found[name] for name in names)).problem(attempt)

    return Goal(" and ".join(names), problem)


def waits(later: str, earlier: str) -> Goal:
    return about([later, earlier], goals.waits)


def _label(attributes: Mapping[str, object] | None) -> str:
    return str((attributes or {}).get("input"))
