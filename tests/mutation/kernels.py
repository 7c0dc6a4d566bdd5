"""Plants one bug at a time in the CPU kernels, and counts how many `solder test` finds.

    kernels.py SOLDER WORK_FOLDER [MUTANTS_FOR_EACH_TARGET [SEED [TARGET...]]]

The sampled mutants of a target are compiled once, each behind a switch that $MUTANT sets. A
survivor counts unless equivalent.list says why it changes no result.
"""

import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path("rules/kernels")
EQUIVALENT = Path("tests/mutation/equivalent.list")
LEAST_SHARE = 0.95

SWITCH = """#include <stdlib.h>
static int mutant;
__attribute__((constructor)) static void choose(void) { mutant = atoi(getenv("MUTANT")); }
#define ON(n) (mutant == (n))
#define SIGN(n) ((signed char)(ON(n) ? -1 : 1))
#define TWICE(n) ((signed char)(ON(n) ? 2 : 1))
"""

# `solder test` takes one file, which stands for a library that is built here.
LOADER = """#include <dlfcn.h>
#include <solder/kernel.h>
solder_cpu_kernel solder_kernels[64];
__attribute__((constructor)) static void load(void)
{
    const solder_cpu_kernel *rows = dlsym(dlopen("%s", RTLD_NOW), "solder_library_kernels");
    for (int i = 0; rows[i].name; i++)
        solder_kernels[i] = rows[i];
}
"""

# What each does, where it applies, and what is put there. @ stands for the mutant's number.
MUTATIONS = [
    ("negates the term", r"(?<=[\w)\]] [-+] )(?=[\w(])", "SIGN(@) * "),
    ("doubles the product", r"(?<=[\w)\]] \* )(?=[\w(])", "TWICE(@) * "),
    ("ends one early", r"(?<=[\w)\]] < )(?=\w)(?=[^;]*; )", "-ON(@) + "),
    ("ends one late", r"(?<=[\w)\]] < )(?=\w)(?=[^;]*; )", "ON(@) + "),
    ("takes another axis", r"(?:(?<=ne\[)|(?<=nb\[)|(?<=shape\[))(?=\d\])", "ON(@) ^ "),
    ("skips the branch", r"(?<=\bif \()", "ON(@) ? 0 : "),
    ("forces the branch", r"(?<=\bif \()", "ON(@) ? 1 : "),
    (
        "drops the statement",
        r"^ +(?=[a-z_][\w.>\[\]()-]*(\(| [-+*/]?= ))",
        "ON(@) ? (void)0 : (void)(",
    ),
]


@dataclass(frozen=True)
class Target:
    """Kernels, and the tests that are meant for them."""

    name: str
    rules: str
    sources: tuple[str, ...] = ()  # in rules/kernels; none for the generated ones
    only: str = ""  # a filter for the tests
    shared: bool = False


HAND_WRITTEN = ["rules/experts.solder", "rules/norms.solder"]  # beside the recurrent ones
# A second encoding is written only for a reader, which is a rule of another file.
ENCODINGS = [f"rules/{name}.solder" for name in ("norms", "products", "recurrent")]
ENCODINGS += ["tests/rules/kernels/encodings.txt"]
TARGETS = [
    Target("conv", "rules/recurrent.solder", ("conv.c",), "convolution"),
    Target("scan", "rules/recurrent.solder", ("scan.c",), "scan"),
    Target("delta", "rules/recurrent.solder", ("delta_net.c",)),
    Target(
        "helpers", "rules/recurrent.solder", ("states.c", "piece.c", "loops_wide.h"), shared=True
    ),
    Target("route", "rules/experts.solder", ("route.c",)),
    Target("wide", "rules/norms.solder", ("norms.c",)),
    Target("norms", "rules/norms.solder"),
    Target("pointwise", "rules/pointwise.solder"),
]


@dataclass(frozen=True)
class Mutant:
    """An insertion into one line of a file."""

    path: Path
    line: int
    column: int
    action: str
    insertion: str
    code: str  # the function's name, and the line with @ at that place

    def key(self) -> str:
        """What the patterns of equivalent.list are matched against."""
        return f"{self.action}: {self.code}"


def find_mutants(path: Path) -> list[Mutant]:
    """Every place in a function's body to which a mutation applies."""
    found = []
    in_body, function = False, ""
    lines = path.read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines):
        if line.startswith("#else") and path.name == "fusion_kernels.c":
            break  # only tables follow
        header = re.match(r"\w.*?(\w+)\)?\(\w[^()]*(\)$|,$)", line)
        function = header[1] if header else function
        in_body = line == "{" or (in_body and line != "}")
        if not in_body or re.search(r"/\*|^ *\* |enum |static |#|\\$", line):
            continue
        for action, pattern, insertion in MUTATIONS:
            is_statement = line.endswith(";") and lines[number - 1].endswith((";", "{", "}", ")"))
            if insertion.endswith("(") and not is_statement:
                continue
            for match in re.finditer(pattern, line):
                at = match.end()
                code = f"{function}: {line[:at].lstrip()}@{line[at:]}"
                found.append(Mutant(path, number, at, action, insertion, code))
    return found


def plant(mutants: list[Mutant]) -> None:
    """Rewrites their files. Mutant n is on when $MUTANT is n + 1."""
    for number, mutant in sorted(enumerate(mutants), key=lambda pair: -pair[1].column):
        lines = mutant.path.read_text(encoding="utf-8").splitlines()
        line = lines[mutant.line]
        insertion = mutant.insertion.replace("@", str(number + 1))
        rest = line[mutant.column :]
        rest = rest[:-1] + ");" if insertion.endswith("(") else rest
        lines[mutant.line] = line[: mutant.column] + insertion + rest
        mutant.path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def lay_out(solder: str, target: Target, work: Path) -> list[Path]:
    """Copies the sources, and returns those to mutate."""
    shutil.rmtree(work, ignore_errors=True)
    if not target.sources:
        subprocess.run([solder, "gen", target.rules, "-o", str(work)], check=True)
        return [work / "fusion_kernels.c"]
    shutil.copytree(KERNELS, work / KERNELS)
    return [work / KERNELS / name for name in target.sources]


def build(built: Path, target: Target, work: Path) -> str:
    """Returns the text of the file for --kernels."""
    if not target.sources:
        return SWITCH + '#define fusion_cpu_kernels solder_kernels\n#include "fusion_kernels.c"\n'
    (work / "switch.h").write_text(SWITCH, encoding="utf-8")
    library = work.resolve() / "mutants.so"
    command = ["cc", "-O3", "-w", "-fPIC", "-shared", "-Wl,-Bsymbolic", "-o", str(library)]
    command += [f"-I{work}", f"-I{built}", "-Iruntime/include", "-include", str(work / "switch.h")]
    command += os.environ["GGML_CFLAGS"].split()
    command += [str(path) for path in (work / KERNELS).glob("*.c") if path.name != "dots.c"]
    command += [str(built / "obj/rules/fusion.o"), str(built / "libsolder.a"), "-lm"]
    subprocess.run(command, check=True)
    return LOADER % library


def is_killed(command: list[str], number: int) -> bool:
    """A hang counts, since `solder test` reports it by itself."""
    environment = {**os.environ, "MUTANT": str(number)}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    killed = re.search(r"^FAIL .* agrees with ggml$", run.stdout, re.MULTILINE) is not None
    killed |= "crashed" in run.stderr  # in `split`, while a trial was planned
    if run.returncode != 0 and not killed:
        sys.exit(f"mutant {number} was not tried:\n{run.stdout}{run.stderr}")
    return killed


def try_target(
    solder: str, target: Target, work: Path, count: int, seed: int
) -> list[Mutant | None]:
    """For each mutant: None if it was killed."""
    paths = lay_out(solder, target, work)
    mutants = [mutant for path in paths for mutant in find_mutants(path)]
    mutants = random.Random(seed).sample(mutants, min(count, len(mutants)))
    plant(mutants)
    (work / "all.c").write_text(build(Path(solder).parent, target, work), encoding="utf-8")
    command = [solder, "test", "--kernels", str(work / "all.c")]
    # Files share their helpers, so what survives its own tests meets those of the others.
    rounds = [[*command, target.rules, *(["--filter", target.only] if target.only else [])]]
    rounds += [[*command, rules] for rules in HAND_WRITTEN if target.shared]
    if target.name in ("delta", "norms"):
        joined = "".join(Path(path).read_text(encoding="utf-8") for path in ENCODINGS)
        (work / "joined.solder").write_text(joined, encoding="utf-8")
        rounds += [[*command, str(work / "joined.solder"), "-I", "rules", "--filter", "hands over"]]
    if any(is_killed(one, 0) for one in rounds):
        sys.exit(f"{target.name}: the control fails, with no mutant on")
    return [
        None if any(is_killed(one, number + 1) for one in rounds) else mutant
        for number, mutant in enumerate(mutants)
    ]


def main() -> int:
    """Prints the survivors and the score."""
    solder, work = sys.argv[1], Path(sys.argv[2])
    count = int(sys.argv[3]) if len(sys.argv) > 3 else 15
    seed = int(sys.argv[4]) if len(sys.argv) > 4 else 1
    lines = EQUIVALENT.read_text(encoding="utf-8").splitlines()
    listed = [line for line in lines if line and not line.startswith("#")]
    killed = equivalent = survived = 0
    for target in TARGETS:
        if sys.argv[5:] and target.name not in sys.argv[5:]:
            continue
        for survivor in try_target(solder, target, work / target.name, count, seed):
            if survivor is None:
                killed += 1
            elif any(re.search(pattern, survivor.key()) for pattern in listed):
                equivalent += 1
            else:
                survived += 1
                print(f"{survivor.path}:{survivor.line + 1}: {survivor.key()}", flush=True)
        print(
            f"after {target.name}: {killed} killed, {survived} survived, {equivalent} equivalent",
            flush=True,
        )
    return 0 if killed >= LEAST_SHARE * (killed + survived) > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
