import json
from dataclasses import replace

from orchestrator.devices.node import describe_node
from orchestrator.doctor.cli import main
from orchestrator.doctor.noise import noise_findings
from tests.support import requires_tool


def test_it_reports_a_sites_toolchains_and_a_remedy_for_each_problem(project, capsys):
    requires_tool("gcc")
    project.write("conf/toolchain/site.yaml", {"future": {"cc": "gcc-99", "install": "ask for gcc 99"}})
    assert main(["--config-dir", "conf", "toolchain=site", "--json"]) == 0
    found = {f["name"]: f for section in json.loads(capsys.readouterr().out).values() for f in section}
    assert found["gcc (C)"]["state"] == found["nvrtc (CUDA)"]["state"] == "ok"
    assert (found["future (C)"]["state"], found["future (C)"]["remedy"]) == ("missing", "ask for gcc 99")
    assert {"batch system", "governor", "turbo", "SMT", "load"} <= found.keys()
    assert all(finding["remedy"] for finding in found.values() if finding["state"] != "ok")
    assert [path.name for path in project.folder.iterdir()] == ["conf"]


def test_it_works_with_no_tools_at_all(project, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(project.folder))
    assert main([]) == 0
    assert "Remedy: apt install gcc g++ gfortran" in capsys.readouterr().out


def test_a_mistake_in_the_command(capsys):
    assert main(["toolchain=nowhere"]) == 2
    assert "There is no toolchain 'nowhere'" in capsys.readouterr().err


def test_noise_risks(monkeypatch):
    quiet = replace(describe_node(), governor="performance", turbo=False, smt=False, env={})
    monkeypatch.setattr("os.getloadavg", lambda: (0.0, 0, 0))
    assert {finding.state for finding in noise_findings(quiet)} == {"ok"}
    monkeypatch.setattr("os.getloadavg", lambda: (9.0, 0, 0))
    noisy = replace(quiet, governor="powersave", turbo=True, smt=True, env={"LD_PRELOAD": "x"})
    assert [(finding.state, bool(finding.remedy)) for finding in noise_findings(noisy)] == [
        ("risk", True)
    ] * 5
