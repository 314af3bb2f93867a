import gc
import os
import sys


def run() -> None:
    """Runs the command. The tuning is here because importing bpgen must not change a process."""
    gc.set_threshold(200_000)  # most of a run is imports, which make many objects and no garbage
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # skips a scan of all packages
    try:
        from bpgen.cli import main

        main(prog_name="bpgen")
    except KeyboardInterrupt:  # click handles the ones that come once it has loaded
        sys.exit("\nAborted!")
    finally:
        gc.freeze()  # skips the garbage collection at exit


if __name__ == "__main__":
    run()
