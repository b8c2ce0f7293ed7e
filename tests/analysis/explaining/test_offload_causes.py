from tests.orchestrator.toolchains.test_offload import SOURCES
from tests.support import requires_offload_compiler


def test_a_lost_level_of_parallelism_and_missing_optimisation_are_named(lab):
    requires_offload_compiler()
    wide, narrow = (lab.offloaded(SOURCES[f"{name}.f90"], "-O2", variant=name) for name in ("wide", "narrow"))
    (cause,) = lab.causes(wide, narrow, 90).values()
    assert "has gang parallelism" in cause["summary"] and cause["place"] == "k.f90:5"
    assert "parallel" not in lab.causes(narrow, wide, 2)
    assert list(lab.causes(wide, lab.offloaded(SOURCES["wide.f90"], "-g", variant="wide"), 3)) == [
        "unoptimised"
    ]
