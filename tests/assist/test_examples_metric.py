import pytest

from benchmarks.nl2bash import metric
from cliare.assist.knowledge.examples_steps import steps_of


@pytest.mark.parametrize(
    ("predicted", "right", "expected"),
    [
        ("ls -la x", "ls -a -l y", 1),
        ("pwd", "pwd", 1),
        ("ls", "pwd", -1),
        ("ls -l", "ls", 0),
        ("ls -l", "ls -a", -0.5),
        ("ls -l", "ls -la", 0.5),
        ("find . -name a -type f -print", "find / -type d -name b", 2 / 3),
        ("find . -mtime -7 -perm -u+s", "find . -mtime +1 -perm 644", 1),
        ("ls", "ls | wc -l", 0),
        ("sort | uniq", "uniq | sort", -1),
        ("sudo tar xf a.tar", "tar -x -f b.tar", 1),
        ("find . -exec rm -f {} \\;", "find . -exec rm {} +", 0.5),
        ("find . | xargs rm", "find . | xargs wc", 1 / 3),
        ("a=$(date -u)", "date -u", 1),
        ("ls 'open", "ls", -1),
    ],
)
def test_similarity(predicted, right, expected):
    assert metric.similarity(steps_of(predicted), steps_of(right)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("predictions", "expected"),
    [
        ([("pwd", 0.9), ("ls -l", 0.4), ("ls -la", 0.6)], 0.4),
        ([("pwd", 0.9), ("ls", 0.5), ("df", 0.3)], -0.4),
        ([("pwd", 1)] * 5 + [("ls -l", 1)], -1),
        ([], 0),
    ],
)
def test_the_best_of_five_counts_if_any_is_positive_and_otherwise_the_mean(predictions, expected):
    weighted = [(steps_of(line), confidence) for line, confidence in predictions]
    assert metric.score(weighted, steps_of("ls -l")) == pytest.approx(expected)


def test_another_subcommand_is_not_close():
    assert metric.is_close(steps_of("git log"), steps_of("git log"))
    assert not metric.is_close(steps_of("git log"), steps_of("git status"))
