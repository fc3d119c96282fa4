"""`python -m ncmviz.warm` compiles the bytecode and the kernels, so that no user waits for them."""

import compileall
from importlib import import_module
from pathlib import Path


def warm() -> None:
    package = Path(__file__).parent
    compileall.compile_dir(package, quiet=1)
    for path in sorted(package.glob("*/warm_*.py")):
        print(f"Compiling the kernels for {path.stem.removeprefix('warm_')}", flush=True)
        import_module(f"ncmviz.{path.parent.name}.{path.stem}").warm()


if __name__ == "__main__":
    warm()
