"""The header that gives a harness its timed loop: calls.h, fitted to the manifest's arguments."""

from pathlib import Path

from orchestrator.model.arguments import DTYPES
from orchestrator.model.calls import Call

_TIMED_LOOP = Path(__file__).with_name("calls.h").read_text()


def signature_header(call: Call) -> str:
    """The timed loop, for an entry with this signature. Its `values` are in the order of `call.arguments`."""
    positions = {argument.name: (index, argument) for index, argument in enumerate(call.arguments)}
    passed = [positions[name] for name in call.passed]
    types = ["void *" if argument.shape else DTYPES[argument.dtype].c_type for _, argument in passed]
    loads = [
        f"{c_type} a{n} = {'' if argument.shape else f'*({c_type} *)'}values[{index}];"
        for n, ((index, argument), c_type) in enumerate(zip(passed, types, strict=True))
    ]
    function = f"((void (*)({', '.join(types) or 'void'}))entry)"
    loop = f"for (long i = 0; i < calls; i++) {function}({', '.join(f'a{n}' for n in range(len(passed)))});"
    macro = f"#define CALL_REPEATEDLY(entry, values, calls) do {{ {' '.join(loads)} {loop} }} while (0)"
    return f"{macro}\n{_TIMED_LOOP}"
