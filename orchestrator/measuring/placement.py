"""Where a point runs: its cores, its GPU, and the environment that holds its threads to them."""

from collections.abc import Mapping
from dataclasses import dataclass

from orchestrator.model.nodes import Device
from orchestrator.model.points import Point

_BINDING_VARIABLES = {"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}
_THREAD_COUNT_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"),
    *("DPCPP_CPU_NUM_CUS", "OPENCV_FOR_THREADS_NUM"),
)
_ALL_CORES = 1 << 30


@dataclass(frozen=True)
class Place:
    cores: tuple[int, ...]
    gpu: Device | None = None
    shared: bool = False  # other measurements may be using the node's cores


def binds_itself(point: Point) -> bool:
    return any(name in _BINDING_VARIABLES for name, _ in point.env)


def cores_needed(point: Point) -> int:
    """A user who binds the threads gets every core to bind them to."""
    return _ALL_CORES if binds_itself(point) else point.threads * point.ranks


def point_environment(base: Mapping[str, str], point: Point, place: Place) -> dict[str, str]:
    if place.gpu:
        return {**base, "CUDA_VISIBLE_DEVICES": place.gpu.visible_as, **dict(point.env)}
    env = {name: value for name, value in base.items() if name not in _BINDING_VARIABLES}
    env |= dict.fromkeys(_THREAD_COUNT_VARIABLES, str(point.threads))
    if not binds_itself(point) and point.ranks == 1:
        env |= {
            "OMP_PLACES": ",".join(f"{{{core}}}" for core in sorted(place.cores)),
            "OMP_PROC_BIND": "close",
        }
    return env | dict(point.env)
