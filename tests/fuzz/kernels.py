"""kernels.py REWRITER CLANG SEED SECONDS: mutates the tests' kernels, and has the rewriter read each mutant.

The rewriter must not fail, and where clang takes the mutant it must take the checked program too. If RUN_WITH names a
build folder, mutants are also run: one that gets no finding under kernels=full must print what it does bare. A mutant
that breaks a rule is left in the working folder. With a negative number of seconds, that many mutants are tried.
"""

import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOKEN = re.compile(r"//[^\n]*|#[^\n]*\n|\w[\w.]*(?<!\.)|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S")
KINDS = [
    "= += -= *= /= |= <<=".split(),
    "+ - * / % & | ^ << >> < == && || ,".split(),
    "int uint long char uchar short float double bool int2 int3 float4 size_t".split(),
    "global local constant private volatile const".split(),
]
WRAPPINGS = ["(@)", "(0, @)", "(1 ? @ : @)", "(@ ?: @)", "(*&@)", "(@ = @)", "(@++)", "(--@)", "({ @; })", "sizeof(@)",
             "as_int(@)", "((int4)(@)).y", "(&@)[0]", "0[&@]", "(__typeof__(@)){@}", "(!@)", "min(@, @)", "(float)@",
             "_Generic(0, int: @)", "(@ + INT_MIN)", "(@, @)"]


def operands(tokens: list[str]) -> list[tuple[int, int]]:
    """Each name with the subscripts and calls that follow it."""
    spans = []
    for start, token in enumerate(tokens):
        end, depth = start + 1, 0
        while end < len(tokens) and (depth or tokens[end] in "[("):
            depth += (tokens[end] in "[(") - (tokens[end] in "])")
            end += 1
        if token[0].isalnum() and not any(token in kind for kind in KINDS) and token not in ("if", "for", "void"):
            spans.append((start, end))
    return spans


def mutate(tokens: list[str], chance: random.Random) -> list[str]:
    spans = operands(tokens[tokens.index("{"):])
    (start, end), (other, other_end) = ((a + tokens.index("{"), b + tokens.index("{"))
                                        for a, b in chance.choices(spans, k=2))
    at = chance.randrange(len(tokens))
    kind = next((kind for kind in KINDS if tokens[at] in kind), None)
    if kind:
        return tokens[:at] + [chance.choice(kind)] + tokens[at + 1:]
    if chance.random() < 0.3:
        return tokens[:start] + tokens[other:other_end] + tokens[end:]
    wrapped = chance.choice(WRAPPINGS).replace("@", " ".join(tokens[start:end]))
    return tokens[:start] + TOKEN.findall(wrapped) + tokens[end:]


def compiler_errors(clang: str, source: str, options: list[str]) -> str:
    command = [clang, "-xcl", "--target=spir64", "-cl-std=CL1.2", *options, "-w", "-fsyntax-only", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True).stderr


def problem(rewriter: str, clang: str, path: Path, mode: str, options: list[str]) -> str:
    result = subprocess.run([rewriter, mode, str(path), *options], capture_output=True, text=True, timeout=120)
    if result.returncode or result.stderr:
        return f"status {result.returncode}\n{result.stderr}"
    is_checked = mode != "facts" and not result.stdout.startswith("8\ndeclined")
    return compiler_errors(clang, result.stdout, options) if is_checked else ""


def changed_result(build: str, path: Path) -> str:
    command = ["timeout", "20", f"{build}/tests/programs/run_kernel", str(path)]
    checked = subprocess.run([f"{build}/clsan", "run", "--kernels=full", f"--trace-dir={path.parent}", "--", *command],
                             capture_output=True, text=True)
    if checked.returncode or "0 errors, 0 warnings" not in checked.stderr:
        return ""
    bare = subprocess.run(command, capture_output=True, text=True)
    return "" if bare.returncode or bare.stdout == checked.stdout else f"bare:\n{bare.stdout}checked:\n{checked.stdout}"


def main() -> int:
    rewriter, clang, seed, limit = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    chance, deadline = random.Random(seed), time.monotonic() + limit
    files = sorted(ROOT.glob("tests/kernels/*.cl")) + sorted(ROOT.glob("tests/readings/*.cl"))
    tried = valid = failed = 0
    while time.monotonic() < deadline or tried < -limit:
        text = chance.choice(files).read_text()
        options = [word for line in re.findall("// build: (.*)", text) for word in line.split()]
        options += ["-cl-finite-math-only"] * (chance.random() < 0.3)
        tokens = [token for token in TOKEN.findall(text) if not token.startswith("//")]
        # A change that clang rejects is mostly taken back, so that several can add up.
        for _ in range(chance.randrange(1, 6)):
            mutant = mutate(tokens, chance)
            source = " ".join(mutant).replace(" #", "\n#")
            if not compiler_errors(clang, source, options):
                tokens = mutant
        keeps_last = chance.random() < 0.1
        path = Path(f"mutant-{seed}-{tried}.cl")
        directives = "".join(re.findall("// (?:build|launch|buffer): .*\n", text))
        path.write_text(directives + (source if keeps_last else " ".join(tokens).replace(" #", "\n#")))
        tried += 1
        valid += not keeps_last or tokens is mutant
        what = problem(rewriter, clang, path, chance.choice(["facts", "exact", "full", "full"]), options)
        if not what and os.environ.get("RUN_WITH"):
            what = changed_result(os.environ["RUN_WITH"], path)
        if what:
            failed += 1
            print(f"{path}: {what[:1500]}", flush=True)
        else:
            path.unlink()
    print(f"{tried} mutants, {valid} of them valid; {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
