# SPDX-License-Identifier: GPL-2.0
"""The library in the guest, as an engine uses it, in scenes that are built to mislead it."""

import collections

import pytest

from guest.checks import against_truth, any_profile, check_flood
from rig import records

from . import binding

# Enough batches for the clock to lock, and then a sleep
WARM_UP = "run=1000 finish sleep=10 " * 8 + "sleep=300"
WARM = 8


def play(boot, kernel, kgsl, steps, **options):
    """Checks every time against the truth. Returns the answers after the warm-up's, by label."""
    result = boot(kernel, f"""
        load_kgsl {kgsl}
        load_tsync
        echo 1 >/tracing/events/kgsl/adreno_cmdbatch_retired/enable
        engine open {WARM_UP} {steps} >answers
        save_truth
        rmmod adreno_tsync
        """, files=binding.programs(), **options)
    rows = records.table(result / "truth.csv")
    truth = {true.timestamp: true for true in rows if true.ctx == rows[0].ctx}
    answers = collections.defaultdict(list)
    for got in records.table(result / "answers"):
        assert got.answer != "known" or abs(got.ns - truth[got.timestamp].end_ns) <= got.error_ns
        if got.timestamp > WARM:
            answers[got.label].append(got.answer)
    return answers


@pytest.mark.parametrize("on_sleep", ["restart", "ahead", "pause", "run"])
def test_query_made_before_a_sleep_and_read_after_it(boot, main_kernel, on_sleep):
    answers = play(boot, main_kernel, f"quest2 on_sleep={on_sleep}", """\
        run=5000 finish sleep=950 see ask=asleep \\
        run=1000 finish see sleep=50 ask=woken \\
        run=9000 finish sleep=200 run=9000 finish see sleep=50 ask=overtaken""")
    assert answers["asleep"] == ["known"]
    assert answers["woken"][0] == "known"
    # By then a counter that restarts has had the same value again.
    assert answers["overtaken"][0] == ("ambiguous" if on_sleep == "restart" else "known")


def test_wake_that_the_worker_has_yet_to_publish(boot, kernel):
    # The second batch runs after a sleep, with ticks that the first had after both were submitted.
    answers = play(boot, kernel, "quest2", """\
        boost=0 boost=$(grep -l kgsl_dispatcher /proc/[0-9]*/comm | cut -d/ -f3) \\
        run=9000 block=200 run=3000 \\
        sleep=190 hog=60 finish sleep=25 ask=starved sleep=100 ask=fed""", cpus=1)
    assert answers["starved"][1] == "pending"
    assert answers["fed"][1] == "ambiguous"


def test_wake_while_the_module_is_detached(boot, main_kernel):
    answers = play(boot, main_kernel, "quest2", """\
        run=9000 block=400 run=3000 sleep=100 "sh=echo 0 >$TSYNC/attach" finish \\
        run=1000 finish sleep=100 ask=detached "sh=echo 1 >$TSYNC/attach" \\
        sleep=200 run=1000 finish sleep=50 ask=attached""")
    assert answers["detached"] == ["doubted", "doubted", "no_match"]
    assert answers["attached"] == ["doubted", "doubted", "doubted", "known"]


def test_more_epochs_than_are_kept(boot, main_kernel):
    wakes = binding.SPANS + 20
    answers = play(boot, main_kernel, "quest2", "run=2000 finish sleep=150 " * wakes +
                   "ask=each see ask=late")
    assert answers["each"] == ["forgotten"] * 20 + ["known"] * binding.SPANS
    assert answers["late"] == ["forgotten"] * 20 + ["ambiguous"] * (binding.SPANS - 1) + ["known"]


def test_long_batch_of_another_app_holds_no_answer_up(boot, main_kernel):
    answers = play(boot, main_kernel, "gen8", """\
        'sh=engine prio=12 run=900000 sleep=1000 >/dev/null &' sleep=50 """ +
                   "run=1000 finish sleep=10 " * 20 + "ask=meanwhile sleep=1000")
    assert answers["meanwhile"][:10] == ["known"] * 10


def test_clock_is_for_root_until_it_is_opened_to_apps(boot, kernel):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync
        refused engine uid=65534 open 2>refusal
        chmod 0444 /dev/adreno_tsync_clock
        engine uid=65534 open
        engine open 'sh=! rmmod adreno_tsync' "sh=cat $TSYNC/consumers >open"
        cat $TSYNC/consumers >closed
        rmmod adreno_tsync
        [ ! -e /dev/adreno_tsync_clock ]
        """, files=binding.programs())
    assert "Permission denied" in result.text("refusal")
    assert (result.text("open"), result.text("closed")) == ("1\n", "0\n")


def test_clock_comes_and_goes_under_load(boot, debug_kernel):
    result = boot(debug_kernel, """
        load_kgsl quest3
        load_tsync
        for cpu in 1 2; do
            (for i in $(seq 15); do engine open sleep=$((i * cpu * 3)); sleep 0.03; done) &
        done
        ring-reader read -- xr-load ms=1500 period_ms=40 burst_max=5 >ring
        wait
        rmmod adreno_tsync
        """, files=binding.programs(), cpus=3, icount=False)
    assert records.of_kind(records.ring(result / "ring"), "batch")


def test_reader_gets_what_read_gives(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        ring-reader read -- sh -c 'lib-reader -- xr-load ms=1000 >ring' >plain
        save_truth
        """, files=binding.programs(), cpus=1)
    against_truth(result)
    assert (result / "ring").read_bytes() in (result / "plain").read_bytes()


def test_lapped_reader_knows_how_much_it_lost(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync ring_records=256
        ring-reader read -- kgsl-script flood batches=100 >/dev/null
        lib-reader stall_ms=300 -- kgsl-script flood batches=8000 per_second=5000 >ring
        """, files=binding.programs(), cpus=1)
    delivered, lost = check_flood(result / "ring", 8000)
    assert delivered > 500 and lost > 4000
    rows = records.ring(result / "ring")
    for row, following in zip(rows, rows[1:]):
        assert following.seq == row.seq + (row.events if row.kind == "lost" else 1)
