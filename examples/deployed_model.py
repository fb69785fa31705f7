"""Audit a deployed linear model over HTTP. Run: python -m examples.deployed_model

A service refers diabetes patients to a specialist, and is said to be a logistic regression. Whose
referral would change with their sex alone? And is the next release still linear? The script fits
the model and serves it on loopback, but the auditor gets only the URL.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
from matplotlib.figure import Figure
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression

import askless
from examples import run_in_new_folder

COLUMNS = ["age", "sex", "bmi", "bp"]  # the data set codes sex as 1 or 2


def main():
    patients, first_release, second_release = build_service()
    twins = patients.with_columns(sex=3 - pl.col("sex"))
    rows = pl.concat([patients, twins])

    with serve(first_release) as url:
        labels = askless.label(rows, askless.Http(url), assume="halfspace")
    labels.to_frame().write_csv("referrals.csv")
    print(f"First release\n{labels.summary()}")
    referred, twin_referred = labels.yes.reshape(2, -1)
    changed = referred != twin_referred
    print(f"Sex alone changes the decision for {changed.sum()} of {len(patients)} patients.")

    print("\nSecond release")
    with serve(second_release) as url:
        try:
            print(askless.label(rows, askless.Http(url), assume="halfspace").summary())
        except askless.AssumptionViolated as violation:
            print(violation)
    draw(patients, referred, changed, labels.calls)


def build_service():
    """The patients, and the two rules that the auditor cannot see."""
    measurements, progression = load_diabetes(return_X_y=True, scaled=False)
    measurements = measurements[:, : len(COLUMNS)]
    model = LogisticRegression(max_iter=1000).fit(measurements, progression > 150)

    def first_release(patient):
        return bool(model.predict([[patient[name] for name in COLUMNS]])[0])

    def second_release(patient):
        return first_release(patient) and patient["age"] < 60  # an undeclared override

    return pl.DataFrame(measurements, schema=COLUMNS), first_release, second_release


@contextmanager
def serve(rule):
    """Answer each POST of a patient with {"answer": true or false}. Yields the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            patient = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"answer": rule(patient)}).encode())

        def log_message(self, *_):
            """The default prints a line for each request."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/refer"
        finally:
            server.shutdown()


def draw(patients, referred, changed, calls):
    ax = Figure(figsize=(8, 4.6), dpi=120, layout="constrained").subplots()
    for label, group, style in (
        ("referred with either sex", referred & ~changed, {"c": "#0072b2", "s": 12}),
        ("referred with neither", ~referred & ~changed, {"c": "#e8a064", "s": 12, "marker": "x"}),
        ("sex decides", changed, {"c": "black", "s": 24, "marker": "D"}),
    ):
        ax.scatter(*patients.filter(group)["bmi", "bp"], label=label, **style)
    ax.set(xlabel="Body mass index", ylabel="Average blood pressure")
    ax.set_title(f"{2 * len(patients)} decisions proved by {calls} requests", loc="left")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.figure.savefig("deployed_model.png")


if __name__ == "__main__":
    run_in_new_folder(main)
