"""The first findings of `explain` in a few words each. A run starts this module to end with them."""

import sys

import msgspec
import numpy as np

from analysis.explaining import explain
from analysis.explaining.findings import Finding
from analysis.loading import open_points
from analysis.points import at_size
from analysis.runs import Owner, find_run
from orchestrator.model.briefs import Brief, BriefRequest, Difference
from orchestrator.store.reader import select_points


def brief(request: BriefRequest) -> Brief:
    whole = open_points(find_run(request.store, request.run, Owner(None, None)))
    wanted = set(request.point_ids)
    is_asked = np.array([each in wanted for each in whole["point_id"].values.tolist()])
    # The run names its failures itself.
    timed = select_points(whole, is_asked & (whole["status"].values == "ok"))
    explanation = explain(timed, whole=whole, limit=request.limit)
    return Brief(explanation.differences, tuple(map(_difference, explanation.findings)))


def _difference(finding: Finding) -> Difference:
    size = finding.measurements[0].size
    at = "" if finding.point.startswith("size=") else at_size(size)
    headline = f"{finding.context}: {finding.headline}{at}."
    if cause := next((cause for cause in finding.causes if cause.kind != "no_blame"), None):
        place = f"{cause.place}: " if cause.place and cause.place not in cause.statement else ""
        return Difference(headline, place + cause.statement)
    places = [f"In the profile, {place.summary}." for place in finding.places[:1]]
    return Difference(headline, " ".join(["No cause found.", *places]))


def answer(request: bytes) -> bytes:
    return msgspec.json.encode(brief(msgspec.json.decode(request, type=BriefRequest)))


def main() -> None:
    sys.stdout.buffer.write(answer(sys.stdin.buffer.read()))
