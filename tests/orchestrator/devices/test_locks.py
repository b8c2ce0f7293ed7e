import threading
import time
import uuid

from orchestrator.devices.locks import NodeLocks


def most_at_once(holds):
    """Runs each in a thread of its own, and gives the most that held the same thing at one time."""
    holding, most = [], []

    def work(hold):
        with hold() as held:
            holding.append(held)
            time.sleep(0.05)
            most.append(holding.count(held))
            holding.remove(held)

    threads = [threading.Thread(target=work, args=[hold]) for hold in holds]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(most) == len(holds)
    return max(most)


def test_one_measurement_at_a_time_per_gpu_even_across_runs():
    gpus = [uuid.uuid4().hex, uuid.uuid4().hex]
    assert most_at_once([lambda run=run: NodeLocks(str(run)).any_gpu(gpus) for run in range(6)]) == 1


def test_a_cpu_measurement_has_the_node_to_itself_but_builds_share_it():
    locks = NodeLocks(uuid.uuid4().hex)
    assert most_at_once([lambda: locks.node(alone=True)] * 3 + [lambda: locks.node(alone=False)]) == 1
    with locks.node(alone=False), locks.node(alone=False):
        pass


def test_a_second_run_takes_other_cores_and_knows_that_it_is_not_alone():
    cores = [uuid.uuid4().int for _ in range(3)]
    with (
        NodeLocks("a").cores(cores, 1, wait=False) as first,
        NodeLocks("b").cores(cores, 2, wait=False) as second,
    ):
        assert (first.ids, first.contended) == ((cores[0],), False)
        assert (second.ids, second.contended) == ((cores[1], cores[2]), True)


def test_the_first_run_learns_of_a_second_however_brief(tmp_path):
    first, second = NodeLocks("first"), NodeLocks("second")
    first._path = second._path = tmp_path / "locks"  # Other tests' runs are at work on the real node.
    with first.node(alone=True):
        has_met_others = first.watch_for_others()
        time.sleep(0.02)
        assert not has_met_others()
        with second.node(alone=True):
            assert second.watch_for_others()()
        assert has_met_others() and not first.watch_for_others()()
