"""A lab study by spreadsheet, with a simulated lab. Run: python -m examples.lab_study

Which temperatures and holding times pasteurise a product? A rack takes 12 tubes, so questions
go out 12 to a sheet. No tube is really heated: `simulated_lab` fills in each sheet from a
formula, where a person would type what the plates showed. The rest is the real command line.
"""

import shlex
import subprocess
import sys

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from askless import Study
from examples import run_in_new_folder

LABEL = (
    "label plan.csv --assume monotone --up temp_c,hold_s --steps temp_c=0.5,hold_s=5"
    " --audit 12 --by-hand --journal lab.journal"
)


def main():
    temperatures = pl.DataFrame({"temp_c": np.arange(60, 72.5, 0.5)})
    times = pl.DataFrame({"hold_s": range(5, 125, 5)})
    temperatures.join(times, how="cross").write_csv("plan.csv")

    askless(LABEL)
    racks = 0
    while True:
        askless("ask lab.journal -n 12 -o sheet.csv", show=racks == 0)
        if pl.read_csv("sheet.csv").is_empty():
            break
        simulated_lab("sheet.csv")
        askless("tell lab.journal sheet.csv", show=racks == 0)
        racks += 1
    print(f"... and so on, for {racks} racks in all.\n")
    askless(LABEL)
    askless("verify lab.journal plan.labels.csv")
    draw(racks)


def askless(arguments, show=True):
    command = [sys.executable, "-m", "askless", *shlex.split(arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if show or done.returncode:
        print(f"$ askless {arguments}\n{done.stdout}")
    done.check_returncode()


def simulated_lab(path):
    """Bigelow's model of thermal death, with made-up constants. Yes is a 5-log reduction."""
    tenfold_kill_s = 11 * 10 ** ((65 - pl.col("temp_c")) / 6)  # D = 11 s at 65 °C, and z = 6 °C
    pasteurised = pl.col("hold_s") / tenfold_kill_s >= 5
    answer = pl.when(pasteurised).then(pl.lit("yes")).otherwise(pl.lit("no"))
    pl.read_csv(path).with_columns(answer=answer).write_csv(path)


def draw(racks):
    with Study.open("lab.journal") as study:
        labels = study.result()
    ax = Figure(figsize=(8, 4.6), dpi=120, layout="constrained").subplots()
    labels.plot(ax=ax, columns=["temp_c", "hold_s"])
    tubes = len(labels.evidence.answers)
    found = f"{len(labels.yes)} treatments decided by {tubes} simulated tubes in {racks} racks"
    ax.set_title(found, loc="left", pad=10)
    ax.set(xlabel="Temperature (°C)", ylabel="Holding time (s)")
    ax.figure.savefig("lab_study.png")


if __name__ == "__main__":
    run_in_new_folder(main)
