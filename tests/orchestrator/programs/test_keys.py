import pytest

from orchestrator.errors import ConfigError


def plan(project, keys):
    project.write("p/kernel.yaml", f"variants:\n  app: {{{keys}}}\n")
    return project.sweep(kernel="./p", size=4).plan()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("build: make", "run: this key is required"),
        ("run: ./a, build: [cmake ., make]", "list of lists"),
        ("run: ./a, build: cd src && make", "'cd' has no effect"),
        ("run: ./a, build: CC=gcc make", "env, CC=gcc"),
        ("run: ./a < input", "there is `stdin`"),
        ("run: [./a, {size}]", "Quote a placeholder"),
        ("run: './a {size * 2}'", "cuts a placeholder"),
        ("run: [./a, '{sise}']", "Did you mean 'size'"),
        ("run: ./a, build: [make, 'CFLAGS={flag}']", "Did you mean 'flags'"),
        ("run: [./a, '{flags}']", "for `build` and `clean` only"),
        ("run: ./a, expect: 'n = {sise}'", "Did you mean 'size'"),
        ("run: ./a, expect: '(ok'", "not a regular expression"),
        ("run: ./a, expect: 'ok|'", "matches any output"),
        (r"run: ./a, time: {regex: 'Time \S+'}", "exactly one group"),
        ("run: ./a, time: {regex: '(.+)', unit: msec}", "Did you mean 'ms'"),
        ("run: ./a, time: {regex: '(.+)'}, regions: {a: {regex: '(.+)'}}", "not both"),
        ("run: ./a, regions: {copy: {unit: s}}", "regions.copy.regex: this key is required"),
        ("run: ./a, output: {sum: 'sum'}", "output.sum.regex: needs a group"),
        ("run: ./a, output: {sum: {regex: '(.+)', tol: 1}}", "Did you mean 'tolerance'"),
        ("run: ./a, link: -lm", "does not take this"),
    ],
)
def test_mistakes_are_found_while_planning(project, keys, cause):
    with pytest.raises(ConfigError, match=r"kernel\.yaml: variants\.app") as error:
        plan(project, keys)
    assert cause in str(error.value)


def test_a_command_cannot_reach_into_the_users_folder(project):
    with pytest.raises(ConfigError, match="not the private copy"):
        plan(project, f"run: ./a, build: [make, -C, {project.folder}/p]")


@pytest.mark.parametrize(
    "build", ["cmake . && make", "cmake\xa0. && make", "[[cmake, .], [make]]", "[[cmake, .], make]"]
)
def test_steps_can_be_written_in_several_ways(project, build):
    kernel = plan(project, f"run: ./a, build: {build}").workload.kernels["p"]
    assert kernel.manifest.variants["app"].build == ("cmake", ".", "&&", "make")
