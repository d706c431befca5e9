"""Reads in threads, the replies that they share, and the progress that they show."""

import io
import signal
import sys
import threading
from contextvars import ContextVar

import pytest

from salt_ext.core import interrupt, progress, replies
from salt_ext.core.errors import ProviderError
from salt_ext.core.parallel import WIDTH, in_parallel
from salt_ext.core.replies import Replies
from salt_ext.core.wait import NotYet, wait_for

PATIENCE = 60


def readers():
    return [each for each in threading.enumerate() if each.name == "salt-ext read"]


def test_nested_jobs_share_one_width_keep_their_order_and_leave_no_thread():
    full, counts = threading.Barrier(WIDTH), []

    def read(number):
        counts.append(len(readers()))
        return number

    def group(start):
        full.wait(PATIENCE)
        numbers = in_parallel(read, range(start, start + 3))
        full.wait(PATIENCE)
        return numbers

    groups = in_parallel(group, range(0, 3 * WIDTH, 3))

    assert [each for some in groups for each in some] == list(range(3 * WIDTH))
    assert set(counts) == {WIDTH - 1}
    assert not readers()


def test_each_read_sees_the_callers_context_and_not_its_neighbours():
    stack, both = ContextVar("stack"), threading.Barrier(2)
    stack.set("blue")

    def read(own):
        inherited = stack.get()
        stack.set(own)
        both.wait(PATIENCE)
        return inherited, stack.get()

    assert in_parallel(read, "ab") == [("blue", "a"), ("blue", "b")]
    assert stack.get() == "blue"


def test_the_first_items_error_is_raised_once_all_threads_have_ended():
    second_failed = threading.Event()

    def read(name):
        if name == "first":
            second_failed.wait(PATIENCE)
        second_failed.set()
        raise LookupError(name)

    with pytest.raises(LookupError, match="first"):
        in_parallel(read, ["first", "second"])
    assert not readers()


def test_one_question_is_asked_once_and_each_asker_gets_its_own_copy():
    asked = []
    with Replies().shared():
        answers = in_parallel(lambda _: replies.answer("q", lambda: [asked.append(1)]), range(9))
    assert (len(asked), len(set(map(id, answers)))) == (1, 9)
    replies.answer("q", lambda: asked.append(1))
    assert len(asked) == 2


@pytest.mark.parametrize(("passing", "calls"), [(False, 1), (True, 2)])
def test_only_a_final_refusal_is_shared(passing, calls):
    asked = []

    def ask():
        asked.append(1)
        raise ProviderError("No.", passing=passing)

    with Replies().shared():
        for _ in range(2):
            with pytest.raises(ProviderError):
                replies.answer("q", ask)
    assert len(asked) == calls


def test_a_wait_sees_the_cloud_change(clock):
    states = iter(["pending", "available"])

    def probe():
        if (state := replies.answer("q", lambda: next(states))) == "pending":
            raise NotYet(state)
        return state

    with Replies().shared():
        assert wait_for("it", probe, 10) == "available"


def test_ctrl_c_stops_the_reads_that_have_not_left():
    asked = []
    with interrupt.caught(), Replies().shared(), pytest.raises(interrupt.Interrupted):
        signal.raise_signal(signal.SIGINT)
        in_parallel(lambda it: replies.answer(it, lambda: asked.append(it)), range(50))
    assert not asked


@pytest.mark.parametrize(
    ("terminal", "seconds", "shown"), [(True, 3, True), (True, 1, False), (False, 3, False)]
)
def test_only_a_long_read_on_a_terminal_shows_progress(
    clock, monkeypatch, terminal, seconds, shown
):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    monkeypatch.setattr(stream, "isatty", lambda: terminal)
    with Replies().shared(), progress.shown("Reading"):
        replies.answer("first", lambda: clock.sleep(seconds) or {})
        replies.answer("second", dict)
    line = "Reading: 2 calls in 3 s"
    assert stream.getvalue() == (f"{line}\r{' ' * len(line)}\r" if shown else "")
