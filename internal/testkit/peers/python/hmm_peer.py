"""Runs hmmlearn's models. Go calls load with a model in the JSON of package hmm, and then the other functions."""

import contextlib
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import hmm

Json = dict[str, Any]

# These hold what was last loaded. hmmlearn takes the sequences joined, with their lengths.
start: Json = {}
rows: Any = None
lengths: list[int] = []


def load(model: Json, sequences: list[list[list[float]]]) -> None:
    global start, rows, lengths
    start = model
    rows = np.concatenate(sequences)
    lengths = [len(sequence) for sequence in sequences]
    if model["emission"]["kind"] in ("categorical", "poisson"):
        rows = rows.astype(int)


def covariance_type(gaussian: Json) -> str:
    if "variances" in gaussian:
        return "diag"
    return "full" if len(gaussian["covariances"]) == len(gaussian["means"]) else "tied"


def spreads(gaussian: Json) -> Any:
    return np.array(gaussian.get("variances") or gaussian["covariances"])


def build(iterations: int) -> Any:
    """Returns the loaded model in hmmlearn's faster mode, with no priors, to be fitted for exactly so long."""
    emission = start["emission"]
    states = len(start["initial"])
    settings = {"n_iter": iterations, "tol": -np.inf, "init_params": "", "implementation": "scaling"}

    if emission["kind"] == "gaussian":
        kind = covariance_type(emission)
        model = hmm.GaussianHMM(states, covariance_type=kind, covars_prior=0, **settings)
        model.means_ = np.array(emission["means"])
        model.covars_ = spreads(emission)[0] if kind == "tied" else spreads(emission)
    elif emission["kind"] == "mixture":
        components = emission["components"]
        kind = covariance_type(components)
        size = len(emission["weights"][0])
        model = hmm.GMMHMM(states, size, covariance_type=kind, **settings)
        model.weights_ = np.array(emission["weights"])
        model.means_ = np.reshape(components["means"], (states, size, -1))
        flat = spreads(components)
        model.covars_ = flat if kind == "tied" else flat.reshape(states, size, *flat.shape[1:])
    elif emission["kind"] == "categorical":
        model = hmm.CategoricalHMM(states, **settings)
        model.emissionprob_ = np.array(emission["probabilities"])
    else:
        model = hmm.PoissonHMM(states, **settings)
        model.lambdas_ = np.array(emission["rates"])

    model.startprob_ = np.array(start["initial"])
    model.transmat_ = np.array(start["transition"])
    return model


def gaussian_json(kind: str, means: Any, covariances: Any) -> Json:
    columns = means.shape[-1]
    gaussian = {"kind": "gaussian", "means": means.reshape(-1, columns).tolist()}
    if kind == "diag":
        return gaussian | {"variances": covariances.reshape(-1, columns).tolist()}
    return gaussian | {"covariances": covariances.reshape(-1, columns, columns).tolist()}


def emission_json(model: Any) -> Json:
    kind = start["emission"]["kind"]
    if kind == "gaussian":
        return gaussian_json(model.covariance_type, model.means_, model._covars_)
    if kind == "mixture":
        components = gaussian_json(model.covariance_type, model.means_, model.covars_)
        return {"kind": kind, "weights": model.weights_.tolist(), "components": components}
    if kind == "categorical":
        return {"kind": kind, "probabilities": model.emissionprob_.tolist()}
    return {"kind": kind, "rates": model.lambdas_.tolist()}


def answers() -> Json:
    """Returns what the loaded model says of the sequences. The paths and the posteriors are joined."""
    model = build(1)
    return {
        "LogLikelihood": model.score(rows, lengths),
        "BIC": model.bic(rows, lengths),
        "Path": model.predict(rows, lengths).tolist(),
        "Posteriors": model.predict_proba(rows, lengths).ravel().tolist(),
    }


def fit(iterations: int) -> Json:
    model = build(iterations).fit(rows, lengths)
    return {
        "initial": model.startprob_.tolist(),
        "transition": model.transmat_.tolist(),
        "emission": emission_json(model),
    }


def export(lines: str) -> Any:
    """Runs the manual's lines on the loaded model, and returns what they write."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        model = build(1)
        model.score(rows, lengths)  # A model learns its number of columns when it is first used.
        exec(lines, {"model": model})
        return json.loads(Path("hmm.json").read_text())


def seconds(iterations: int) -> float:
    """Times the fitting alone."""
    model = build(iterations)
    began = time.perf_counter()
    model.fit(rows, lengths)
    return time.perf_counter() - began
